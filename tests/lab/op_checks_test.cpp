#include "lab/op_checks.h"

#include <gmock/gmock.h>

#include "backends/cpu/cpu_backend.h"
#include "kernels/instruction_sets.h"
#include "lab/uncached.h"
#include "support/errors.h"

namespace voxmill {
namespace {

std::vector<std::string> failures_of(const kernels::Kernels& kernels, Precision packed, Precision claimed) {
  std::vector<std::string> names;
  for (const OpCheck& check :
       check_ops([&](const Program& program) { return make_uncached_backend(program, packed, CpuDevice(&kernels)); },
                 claimed)) {
    if (!check.passed()) names.push_back(check.name);
  }
  return names;
}

TEST(Device, RefusesByNameAnOpThatItLacks) {
  RandomProgram random;
  random.g.output(random.g.linear(random.input(random.space_of({3}), 16), random.layer(8, 16, 8)));
  CpuDevice device;
  device.lacked_ops = "select linear";
  EXPECT_THAT([&] { make_uncached_backend(random.program, Precision::float32, device); },
              test::FailsWith(ErrorCode::unsupported, "the CPU lacks the op linear"));
}

TEST(OpChecks, TheCpuBackendPassesOnEveryInstructionSetThatRunsHere) {
  for (const kernels::InstructionSet& set : kernels::instruction_sets()) {
    if (!set.runs_here) continue;
    for (const Precision precision : {Precision::float32, Precision::int8}) {
      EXPECT_THAT(failures_of(*set.kernels, precision, precision), testing::IsEmpty()) << set.kernels->name;
    }
  }
}

TEST(OpChecks, NameAKernelThatIsSlightlyWrong) {
  kernels::Kernels broken = *kernels::best_kernels();
  broken.layer_norm = [](ConstMatrix input, const float* gain, const float* bias, float epsilon, Matrix output) {
    kernels::best_kernels()->layer_norm(input, gain, bias, 10 * epsilon, output);
  };
  EXPECT_THAT(failures_of(broken, Precision::int8, Precision::int8), testing::ElementsAre("layer_norm"));
}

TEST(OpChecks, TellInt8FromFloat32) {
  EXPECT_THAT(failures_of(*kernels::best_kernels(), Precision::int8, Precision::float32), testing::Contains("linear"));
}

}  // namespace
}  // namespace voxmill
