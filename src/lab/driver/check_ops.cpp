#include <cstdio>

#include "lab/driver/commands.h"
#include "lab/op_checks.h"
#include "lab/uncached.h"

namespace voxmill::driver {

bool run_op_checks(const Arguments& arguments) {
  bool all_passed = true;
  for (const Precision precision : arguments.precisions) {
    const auto make = [&](const Program& program) {
      return make_uncached_backend(program, precision, *arguments.device, arguments.compile_options);
    };
    for (const OpCheck& check : check_ops(make, precision, *arguments.device)) {
      fmt::print("{:8} {:22} {:6.1f} dB  {}{}\n", name_of(precision), check.name, check.decibels,
                 check.passed() ? "pass" : "FAIL", check.ignores_threads ? "" : ", and two runs differ");
      all_passed &= check.passed();
    }
    std::fflush(stdout);
  }
  return all_passed;
}

}  // namespace voxmill::driver
