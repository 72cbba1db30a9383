#include <algorithm>
#include <cmath>
#include <cstring>

#include "backends/reference/loops.h"
#include "kernels/kernel_test.h"
#include "kernels/packing.h"

namespace voxmill::kernels {
namespace {

struct Quantized {
  std::vector<std::int8_t> bytes;
  QuantizedRows rows;

  Quantized(const Kernels& kernels, ConstMatrix input, const RoundingLimits& limits = kActivationLimits)
      : bytes(input.rows * QuantizedRows::stride_for(input.columns)),
        rows{bytes.data(), input.rows, padded_depth(input.columns)} {
    std::vector<float> scratch(rows.depth);
    kernels.quantize(input, limits, rows, scratch.data());
  }

  float scale(int row) const {
    float value = 0;
    std::memcpy(&value, rows.scale(row), sizeof value);
    return value;
  }
};

// Block by block, as threads would split it.
TestMatrix multiply(const Kernels& kernels, bool is_int8, ConstMatrix input, ConstMatrix weights,
                    const Epilogue& epilogue = {}, const KernelVariant& variant = {}) {
  const bool paired = is_paired(epilogue.activation);
  TestMatrix output(input.rows, paired ? weights.rows / 2 : weights.rows);
  const int blocks = block_count(weights.rows);
  for (const BlockRange range : {BlockRange{1, blocks}, BlockRange{0, 1}}) {
    if (is_int8) {
      kernels.linear_int8(Quantized(kernels, input).rows, pack_int8(kernels, weights, paired).view(), epilogue, output,
                          range, variant);
    } else {
      kernels.linear_float(input, pack_floats(weights, paired).data(), epilogue, output, range);
    }
  }
  return output;
}

// The product of the same rounded values, in plain integers.
TestMatrix exact_product(const Kernels& kernels, ConstMatrix input, ConstMatrix weights) {
  const Quantized left(kernels, input);
  const Quantized right(kernels, weights, kWeightLimits);
  TestMatrix output(input.rows, weights.rows);
  for (int row = 0; row < input.rows; ++row) {
    for (int column = 0; column < weights.rows; ++column) {
      int sum = 0;
      for (int k = 0; k < left.rows.depth; ++k) sum += left.rows.values(row)[k] * right.rows.values(column)[k];
      const float weight_scale = right.scale(column) / static_cast<float>(rotation_size(input.columns));
      output[row][column] = static_cast<float>(sum) * left.scale(row) * weight_scale;
    }
  }
  return output;
}

// The row of 64 that the rotation turns into a multiple of `rotated`, which is in the order of the quantised bytes.
void unrotate(const Kernels& kernels, const std::vector<float>& rotated, float* row) {
  for (int k = 0; k < kDepthUnit; ++k) {
    std::vector<float> unit(kDepthUnit);
    unit[k] = 1;
    const Quantized image(kernels, {unit.data(), 1, kDepthUnit, kDepthUnit});
    row[k] = 0;
    for (int at = 0; at < kDepthUnit; ++at) row[k] += image.bytes[at] > 0 ? rotated[at] : -rotated[at];
  }
}

TEST_P(KernelTest, ProductsMatchTheReferenceAtOddShapes) {
  int rows = 0;
  for (const int depth : kOddSizes) {
    for (const int outputs : {1, 17, 64, 130}) {
      rows = rows % 14 + 1;
      TestMatrix input = random_matrix(rows, depth);
      TestMatrix weights = random_matrix(outputs, depth);
      TestMatrix expected(rows, outputs);
      reference::linear(input, weights, {}, expected);
      const float typical = std::sqrt(static_cast<float>(depth));
      EXPECT_TRUE(multiply(kernels(), false, input, weights).is_near(expected, 1e-5F, typical));
      EXPECT_TRUE(multiply(kernels(), true, input, weights).is_near(expected, 0.025F, typical));
    }
  }
}

TEST_P(KernelTest, EpiloguesMatchTheReference) {
  using enum Activation;
  for (const Activation activation : {none, relu, silu, gelu, log, glu, power}) {
    for (const float bias_spread : {1.0F, 300.0F}) {
      SCOPED_TRACE(static_cast<int>(activation));
      const int columns = is_paired(activation) ? 37 : 74;
      TestMatrix input = random_matrix(39, 70);
      TestMatrix weights = random_matrix(74, 70, 0.3F);
      TestMatrix residual = random_matrix(39, columns);
      std::vector<float> bias = random_vector(74, bias_spread);
      for (float& value : bias) value = activation == log ? 10 + value * value : value;
      const Epilogue epilogue{bias.data(), activation, 0.5F, residual};
      TestMatrix expected(39, columns);
      reference::linear(input, weights, epilogue, expected);
      EXPECT_TRUE(multiply(kernels(), false, input, weights, epilogue).is_near(expected, 1e-5F));
      EXPECT_TRUE(multiply(kernels(), true, input, weights, epilogue).is_near(expected, 0.03F));
    }
  }
}

TEST_P(KernelTest, Int8SumsAreExactAtEveryRotationSize) {
  for (const int depth : {64, 128, 192, 256, 512, 640, 1024, 4096}) {
    TestMatrix input = random_matrix(7, depth);
    TestMatrix weights = random_matrix(5, depth);
    // A row times itself is the largest sum that its bytes allow.
    std::copy_n(input[0], depth, weights[0]);
    TestMatrix exact = exact_product(kernels(), input, weights);
    TestMatrix expected(7, 5);
    reference::linear(input, weights, {}, expected);
    EXPECT_TRUE(multiply(kernels(), true, input, weights).equals(exact)) << depth;
    EXPECT_TRUE(exact.is_near(expected, 0.025F, std::sqrt(static_cast<float>(depth)))) << depth;
  }
}

// AMX takes 32 rows at a time.
TEST_P(KernelTest, Int8SumsAreExactForEveryRemainderOfRows) {
  TestMatrix input = random_matrix(65, 192);
  TestMatrix weights = random_matrix(70, 192);
  for (int rows = 31; rows <= 65; ++rows) {
    TestMatrix exact = exact_product(kernels(), input.view().row_range(0, rows), weights);
    EXPECT_TRUE(multiply(kernels(), true, input.view().row_range(0, rows), weights).equals(exact)) << rows;
  }
}

TEST_P(KernelTest, Int16ProductsMatchTheReferenceAndCannotOverflow) {
  if (kernels().int16 == nullptr) GTEST_SKIP();
  for (const int depth : kOddSizes) {
    TestMatrix input = random_matrix(13, depth);
    TestMatrix weights = random_matrix(70, depth);
    std::fill_n(input[1], depth, 0);
    input[2][0] = 1e6F;
    // A row times itself is the largest sum.
    std::copy_n(input[0], depth, weights[0]);
    const std::vector<float> bias = random_vector(70);
    const Epilogue epilogue{bias.data(), Activation::relu};
    std::vector<float> narrow(int16_panel_floats(128, depth), NAN);
    std::vector<float> scratch(std::size_t{8} * padded_depth(depth), NAN);
    TestMatrix expected(13, 70);
    TestMatrix output(13, 70);
    reference::linear(input, weights, epilogue, expected);
    kernels().int16->narrow_panels(pack_floats(weights, false).data(), 128, depth, narrow.data());
    kernels().int16->linear(input, narrow.data(), epilogue, output, scratch.data());
    EXPECT_TRUE(output.is_near(expected, 5e-4F, std::sqrt(static_cast<float>(depth)))) << depth;
  }
}

TEST_P(KernelTest, Int8SumsAreExactForRowsAtTheRoundingLimits) {
  TestMatrix rows(2 * kDepthUnit, kDepthUnit);
  for (int count = 1; count <= kDepthUnit; ++count) {
    std::vector<float> rotated(kDepthUnit);
    std::fill_n(rotated.begin(), count, 1);
    unrotate(kernels(), rotated, rows[2 * count - 2]);
    std::transform(rows[2 * count - 2], rows[2 * count - 2] + kDepthUnit, rows[2 * count - 1], std::negate());
  }
  ASSERT_EQ(Quantized(kernels(), rows).bytes[0], 127);
  TestMatrix exact = exact_product(kernels(), rows, rows);
  EXPECT_TRUE(multiply(kernels(), true, rows, rows).equals(exact));
}

TEST_P(KernelTest, Int8KeepsItsPrecisionAtExtremeMagnitudesAndWithOutliers) {
  TestMatrix input = random_matrix(6, 256);
  std::fill_n(input[0], 256, 0);
  std::fill_n(input[1], 256, 5);
  input[2][100] = 1e4F;
  std::ranges::copy(random_vector(256, 1e15F), input[3]);
  std::ranges::copy(random_vector(256, 1e-12F), input[4]);
  TestMatrix weights = random_matrix(64, 256);
  TestMatrix expected(6, 64);
  reference::linear(input, weights, {}, expected);
  EXPECT_TRUE(multiply(kernels(), true, input, weights).is_near(expected, 0.03F));
}

TEST_P(KernelTest, PackedWeightsAreTheSameOnEveryInstructionSet) {
  TestMatrix weights = random_matrix(70, 1280);
  const PackedInt8 own = pack_int8(kernels(), weights, false);
  const PackedInt8 portable = pack_int8(*targets()[0].kernels, weights, false);
  EXPECT_TRUE(own.panels == portable.panels);
  EXPECT_EQ(own.scales, portable.scales);
}

TEST_P(KernelTest, ARowOfAProductDoesNotDependOnItsNeighbours) {
  TestMatrix input = random_matrix(13, 130);
  TestMatrix weights = random_matrix(70, 130);
  const Epilogue epilogue{.activation = Activation::silu};
  for (const bool is_int8 : {false, true}) {
    TestMatrix together = multiply(kernels(), is_int8, input, weights, epilogue);
    for (int first = 1; first < 13; ++first) {
      TestMatrix fewer = multiply(kernels(), is_int8, input.view().row_range(first, 13 - first), weights, epilogue);
      EXPECT_TRUE(std::equal(fewer[0], fewer[0] + 70, together[first])) << first;
    }
  }
}

TEST_P(KernelTest, EveryVariantOfTheInt8ProductGivesTheSameBytes) {
  TestMatrix input = random_matrix(13, 130);
  TestMatrix weights = random_matrix(70, 130);
  TestMatrix usual = multiply(kernels(), true, input, weights);
  for (int rows = 1; rows <= KernelVariant::kMostTileRows; ++rows) {
    const KernelVariant variant{.tile_rows = rows, .prefetch_blocks = rows % 3};
    EXPECT_TRUE(multiply(kernels(), true, input, weights, {}, variant).equals(usual)) << rows;
  }
}

}  // namespace
}  // namespace voxmill::kernels
