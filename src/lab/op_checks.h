#pragma once

// Checks every op of a back end against the reference, on random operands of odd shapes. It needs no test library, so
// it runs wherever the core builds.

#include <string>
#include <vector>

#include "backends/devices.h"
#include "lab/random_program.h"

namespace voxmill {

struct OpCheck {
  std::string name;
  double decibels = 0;  // of the reference's result over the difference from it
  double least_decibels = 0;
  bool ignores_threads = false;  // its bytes are the same however the work is split

  bool passed() const { return decibels >= least_decibels && ignores_threads; }
};

// `precision` is that of the back end's matrix products.
OpCheck check_program(std::string name, const RandomProgram& random, const BackendMaker& make_backend,
                      Precision precision, const Device& device = host_device());
std::vector<OpCheck> check_ops(const BackendMaker& make_backend, Precision precision,
                               const Device& device = host_device());

}  // namespace voxmill
