#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jobs/folder.h"

namespace voxmill {

inline constexpr std::string_view kStandardInputArgument = "-";

// Visits, in order, the inputs that files, folders, manifests and "-" stand for. It holds no list of them all.
SkippedFiles visit_inputs(const std::vector<std::string>& arguments, const FolderSearch& search,
                          const InputVisitor& visit);

}  // namespace voxmill
