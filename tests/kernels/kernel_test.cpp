#include "kernels/kernel_test.h"

#include <algorithm>
#include <cmath>

#include "kernels/audition.h"
#include "kernels/instruction_sets.h"

namespace voxmill::kernels {

// clang-format off
namespace emulated_avx2 { extern const Kernels kKernels; }
namespace emulated_avx512 { extern const Kernels kKernels; }
namespace emulated_avx512_vnni { extern const Kernels kKernels; }
namespace emulated_amx { extern const Kernels kKernels; }
namespace emulated_neon_dot { extern const Kernels kKernels; }
// clang-format on

std::vector<Target> targets() {
  std::vector<Target> all;
  for (const InstructionSet& set : instruction_sets()) {
    if (set.runs_here) all.push_back({set.kernels->name, set.kernels});
  }
#if defined(VOXMILL_HAS_EMULATED_KERNELS)
  for (const Kernels* kernels : {&emulated_avx2::kKernels, &emulated_avx512::kKernels, &emulated_avx512_vnni::kKernels,
                                 &emulated_amx::kKernels, &emulated_neon_dot::kKernels}) {
    all.push_back({std::string("emulated_") + kernels->name, kernels});
  }
#endif
  for (Target& target : all) std::ranges::replace(target.name, '-', '_');
  return all;
}

INSTANTIATE_TEST_SUITE_P(On, KernelTest, testing::ValuesIn(targets()), [](const auto& on) { return on.param.name; });

TestMatrix::TestMatrix(int rows, int columns)
    : rows_(rows), columns_(columns), values_(static_cast<std::size_t>(rows) * (columns + kGap), NAN) {}

testing::AssertionResult TestMatrix::is_near(TestMatrix& expected, float tolerance, float least_magnitude) {
  for (int row = 0; row < rows_; ++row) {
    float largest = least_magnitude;
    for (int column = 0; column < columns_; ++column) largest = std::max(largest, std::abs(expected[row][column]));
    for (int column = 0; column < columns_ + kGap; ++column) {
      const float value = (*this)[row][column];
      if (column < columns_ ? std::abs(value - expected[row][column]) <= tolerance * largest : std::isnan(value)) {
        continue;
      }
      return testing::AssertionFailure() << "row " << row << ", column " << column << " of " << rows_ << " x "
                                         << columns_ << " is " << value << ", not " << expected[row][column];
    }
  }
  return testing::AssertionSuccess();
}

std::vector<float> KernelTest::random_vector(int size, float spread) {
  std::vector<float> values(size);
  for (float& value : values) value = random(spread);
  return values;
}

TestMatrix KernelTest::random_matrix(int rows, int columns, float spread) {
  TestMatrix matrix(rows, columns);
  for (int row = 0; row < rows; ++row) std::ranges::copy(random_vector(columns, spread), matrix[row]);
  return matrix;
}

TEST(InstructionSets, ACapNamesTheLatestThatMayBeUsed) {
  const Kernels* fastest = nullptr;
  for (const InstructionSet& set : instruction_sets()) {
    if (set.runs_here) fastest = set.kernels;
    EXPECT_EQ(best_kernels(set.kernels->name), fastest);
  }
  EXPECT_EQ(best_kernels(), fastest);
  EXPECT_EQ(best_kernels("sse9"), nullptr);
}

// The portable product, `Times` over. With `IsWrong`, one sum is off.
template <int Times, bool IsWrong = false>
Kernels repeating() {
  Kernels kernels = *instruction_sets()[0].kernels;
  kernels.linear_int8 = [](QuantizedRows input, Int8Weights weights, const Epilogue& epilogue, Matrix output,
                           BlockRange blocks, const KernelVariant& variant) {
    for (int time = 0; time < Times; ++time) {
      instruction_sets("portable")[0].kernels->linear_int8(input, weights, epilogue, output, blocks, variant);
    }
    if (IsWrong) output[output.rows - 1][0] += 1;
  };
  return kernels;
}

TEST(Audition, IsPassedOnlyWithTheSameSumsInLessTime) {
  EXPECT_TRUE(passes_audition(repeating<1>(), repeating<6>()));
  EXPECT_FALSE(passes_audition(repeating<6>(), repeating<1>()));
  EXPECT_FALSE(passes_audition(repeating<1, true>(), repeating<6>()));
}

#if defined(__aarch64__)
TEST(InstructionSets, ArmHasADotProductSet) { EXPECT_STREQ(instruction_sets().back().kernels->name, "neon-dot"); }
#endif

}  // namespace voxmill::kernels
