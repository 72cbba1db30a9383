#pragma once

#include <cstddef>
#include <filesystem>

#include "jobs/input.h"

namespace voxmill {

inline constexpr std::size_t kMaxManifestRowBytes = std::size_t{16} << 20;

bool is_manifest_name(const std::filesystem::path& path);

// Visits a manifest's rows as it reads them. A bad row is an input with an error.
void visit_manifest(const std::filesystem::path& manifest, const InputVisitor& visit);

}  // namespace voxmill
