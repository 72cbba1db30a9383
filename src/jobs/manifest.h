#pragma once

#include <filesystem>

#include "jobs/input.h"

namespace voxmill {

bool is_manifest_name(const std::filesystem::path& path);

// Visits the rows of JSON lines, a JSON array, a table or a list of paths. A bad row is an input with an error.
void visit_manifest(const std::filesystem::path& manifest, const InputVisitor& visit);

}  // namespace voxmill
