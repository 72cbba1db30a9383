#pragma once

// What every kernel's tests share: the instruction sets, seeded operands, and comparisons.

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "kernels/kernels.h"

namespace voxmill::kernels {

struct Target {
  std::string name;
  const Kernels* kernels;
};

// Those that run here, then those that are emulated. The first is the portable one.
std::vector<Target> targets();

// A matrix whose rows are not aligned, with NaNs between them that show a read or a write out of bounds.
class TestMatrix {
 public:
  TestMatrix(int rows, int columns);

  Matrix view() { return {values_.data(), rows_, columns_, columns_ + kGap}; }
  operator Matrix() { return view(); }
  operator ConstMatrix() { return view(); }
  float* operator[](int row) { return view()[row]; }

  // Each value is within `tolerance` times the largest of the expected row, and nothing else was written.
  testing::AssertionResult is_near(TestMatrix& expected, float tolerance, float least_magnitude = 0);
  testing::AssertionResult equals(TestMatrix& expected) { return is_near(expected, 0); }

 private:
  static constexpr int kGap = 3;

  int rows_;
  int columns_;
  std::vector<float> values_;
};

class KernelTest : public testing::TestWithParam<Target> {
 protected:
  static const Kernels& kernels() { return *GetParam().kernels; }

  // Evenly from -spread to spread.
  float random(float spread = 1) { return spread * (static_cast<float>(random_() % 20001) / 10000 - 1); }
  std::vector<float> random_vector(int size, float spread = 1);
  TestMatrix random_matrix(int rows, int columns, float spread = 1);

 private:
  std::mt19937 random_{1};
};

// Around every vector width, panel and block.
inline constexpr int kOddSizes[] = {1, 3, 4, 7, 8, 15, 16, 17, 33, 63, 64, 65, 130};

}  // namespace voxmill::kernels
