#pragma once

// NeMo's archives become checkpoints in the layout of transformers, so nothing else has to know them.

#include <filesystem>

#include "base/step_progress.h"

namespace voxmill::nemo {

bool has_archive_name(const std::filesystem::path& path);

// Throws bad_model if the start of an archive already shows that voxmill cannot run it.
void check_start_of_archive(const std::filesystem::path& start);

// Writes only into `folder`, and the weights last. For a while it takes twice their size. Throws bad_model or
// write_failed.
void import_archive(const std::filesystem::path& archive, const std::filesystem::path& folder,
                    const StepObserver& observer);

}  // namespace voxmill::nemo
