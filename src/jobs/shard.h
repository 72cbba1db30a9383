#pragma once

#include "jobs/input.h"

namespace voxmill {

// One of the parts into which a job's inputs are split. An input's part depends on its output's name alone, so new
// inputs move no others, and two that collide meet in one run.
struct Shard {
  static constexpr int kMaxCount = 1'000'000;

  int index = 0;
  int count = 1;

  bool holds(const Input& input) const;
};

}  // namespace voxmill
