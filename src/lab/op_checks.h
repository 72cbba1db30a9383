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
  double decibels = 0;  // of the reference's result over the difference from it, in the worst run
  double least_decibels = 0;

  std::string fault;  // what went wrong, if anything did

  bool passed() const { return fault.empty(); }
};

// `precision` is that of the back end's matrix products.
OpCheck check_program(std::string name, const RandomProgram& random, const BackendMaker& make_backend,
                      Precision precision, const Device& device = host_device());

// A fault may end the process, so each case is announced.
struct OpCheckObserver {
  std::function<void(const std::string& name)> on_start = [](const std::string& /*name*/) {};
  std::function<void(const OpCheck&)> on_end = [](const OpCheck& /*check*/) {};
};

std::vector<OpCheck> check_ops(const BackendMaker& make_backend, Precision precision,
                               const Device& device = host_device(), const OpCheckObserver& observer = {});

}  // namespace voxmill
