#pragma once

// Checks every op of a back end against the reference, on random operands of odd shapes. It needs no test library, so
// it runs wherever the core builds.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backends/cpu/packed_weights.h"
#include "graph/backend.h"

namespace voxmill {

using BackendMaker = std::function<std::unique_ptr<Backend>(const Program&)>;

struct OpCheck {
  std::string name;
  double decibels = 0;  // of the reference's result over the difference from it
  double least_decibels = 0;

  bool passed() const { return decibels >= least_decibels; }
};

// `precision` is that of the back end's matrix products.
std::vector<OpCheck> check_ops(const BackendMaker& make_backend, Precision precision);

}  // namespace voxmill
