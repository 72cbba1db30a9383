#pragma once

// For checks that should leave nothing behind: each packs weights into a temporary file, maps it and removes it.

#include "compiler/compiled_model.h"

namespace voxmill {

std::unique_ptr<Backend> make_uncached_backend(const Program& program, Precision precision,
                                               const Device& device = host_device(), CompileOptions options = {});

LoadedModel load_uncached(const std::filesystem::path& checkpoint, Precision precision,
                          const Device& device = host_device(), const CompileOptions& options = {},
                          Replication wanted = {});

}  // namespace voxmill
