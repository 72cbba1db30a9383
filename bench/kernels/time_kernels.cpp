// The program that bench/kernel builds twice, from the working tree and from the last commit.

#include <fmt/format.h>

#include <iostream>

#include "backends/cpu/cpu_backend.h"
#include "base/cores.h"
#include "kernels/instruction_sets.h"
#include "lab/op_checks.h"
#include "lab/uncached.h"
#include "real_shapes.h"

namespace voxmill::bench {
namespace {

constexpr const char* kUsage = R"(Usage: time_kernels list          the real shapes
       time_kernels odd           check every op at odd shapes, on every instruction set that runs here
       time_kernels check SHAPE   check it against the reference
       time_kernels hash SHAPE    print a hash of its result
       time_kernels time SHAPE    print the seconds of one run for each line of standard input
)";

BackendMaker maker_of(const kernels::Kernels& kernels, Precision precision = Precision::int8) {
  return [&kernels, precision](const Program& program) {
    return make_uncached_backend(program, precision, CpuDevice(&kernels));
  };
}

bool report(const OpCheck& check, const kernels::Kernels& kernels) {
  if (check.passed()) return true;
  fmt::print("{} on {}: {:.1f} dB, and it needs {:.0f}{}\n", check.name, kernels.name, check.decibels,
             check.least_decibels, check.passed() ? "" : "; " + check.fault);
  return false;
}

bool check_odd_shapes() {
  bool passed = true;
  for (const auto& [kernels, runs_here] : kernels::instruction_sets()) {
    if (!runs_here) continue;
    for (const Precision precision : {Precision::int8, Precision::float32}) {
      for (const OpCheck& check : check_ops(maker_of(*kernels, precision), precision))
        passed &= report(check, *kernels);
    }
  }
  return passed;
}

void time_on_request(const RandomProgram& random) {
  const std::unique_ptr<Backend> backend = maker_of(chosen_kernels())(random.program);
  ThreadTeam team;
  const std::unique_ptr<Executor> executor = backend->make_executor(team, {});
  for (std::string line; std::getline(std::cin, line);) {
    random.feed(*executor);
    const double start = thread_seconds();
    executor->run({0});
    std::cout << thread_seconds() - start << std::endl;
  }
}

int run(std::string_view action, std::string_view name) {
  if (action == "odd") return check_odd_shapes() ? 0 : 1;
  for (const RealShape& shape : real_shapes()) {
    if (action == "list") fmt::print("{}\n", shape.name);
    if (shape.name != name) continue;
    RandomProgram random;
    random.g.output(shape.build(random, action == "time" ? shape.layers : 1));
    const BackendMaker make = maker_of(chosen_kernels());
    if (action == "check")
      return report(check_program(shape.name, random, make, Precision::int8), chosen_kernels()) ? 0 : 1;
    if (action == "time") {
      time_on_request(random);
      return 0;
    }
    const std::vector<float> result = random.run(make, 1).front();
    const std::string_view bytes(reinterpret_cast<const char*>(result.data()), result.size() * sizeof(float));
    fmt::print("{:x}\n", std::hash<std::string_view>()(bytes));
    return 0;
  }
  if (action == "list") return 0;
  std::cerr << kUsage;
  return 2;
}

}  // namespace
}  // namespace voxmill::bench

int main(int argc, char** argv) {
  try {
    return voxmill::bench::run(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : "");
  } catch (const std::exception& error) {
    std::cerr << "time_kernels: " << error.what() << '\n';
    return 2;
  }
}
