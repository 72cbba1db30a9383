#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lab/random_program.h"

namespace voxmill::bench {

// One op at the shape that a model gives it.
struct RealShape {
  std::string name;
  int layers;  // for timing: so many that their weights overflow the caches, as a model's do
  std::function<Value(RandomProgram&, int layers)> build;
};

std::vector<RealShape> real_shapes();

}  // namespace voxmill::bench
