#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jobs/folder.h"
#include "jobs/input.h"

namespace voxmill {

inline constexpr std::string_view kStandardInputArgument = "-";

// Visits, in order, the inputs that files, folders, manifests and "-" stand for. It holds no list of them all.
SkippedFiles visit_inputs(const std::vector<std::string>& arguments, const FolderSearch& search,
                          const InputVisitor& visit);

// One of the parts into which a job's inputs are split. An input's part depends on its output's name alone, so new
// inputs move no others, and two that collide meet in one run.
struct Shard {
  static constexpr int kMaxCount = 1'000'000;

  int index = 0;
  int count = 1;

  bool holds(const Input& input) const;
};

}  // namespace voxmill
