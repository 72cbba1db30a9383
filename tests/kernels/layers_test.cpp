#include <algorithm>
#include <cmath>

#include "backends/reference/loops.h"
#include "base/bfloat16.h"
#include "kernels/kernel_test.h"
#include "kernels/packing.h"

namespace voxmill::kernels {
namespace {

constexpr float kTolerance = 1e-5F;

TEST_P(KernelTest, AttentionMatchesTheReference) {
  for (const int length : kOddSizes) {
    // The wide spread makes scores of thousands, of which one takes all the weight.
    for (const auto& [size, spread] : {std::pair{5, 1.0F}, {16, 50.0F}, {72, 1.0F}}) {
      TestMatrix queries = random_matrix(length, size, spread);
      TestMatrix keys = random_matrix(length, size, spread);
      TestMatrix values = random_matrix(length, size);
      // The table is no longer than this length needs, and starts off a panel's edge.
      TestMatrix positions = random_matrix(size + 2 * length - 1, size);
      const std::vector<float> content_bias = random_vector(size);
      const std::vector<float> position_bias = random_vector(size);
      const AttentionHead head{queries, keys, values, content_bias.data(), position_bias.data(), size + length - 1};
      TestMatrix expected(length, size);
      TestMatrix output(length, size);
      std::vector<float> scratch(attention_scratch_floats(length, size), NAN);
      reference::attention(head, positions, expected);
      kernels().attention(head, pack_floats(positions, false).data(), output, scratch.data());
      EXPECT_TRUE(output.is_near(expected, kTolerance * spread, 1));
      if (kernels().int16 != nullptr && spread == 1) {
        std::ranges::fill(scratch, NAN);
        kernels().int16->attention(head, pack_floats(positions, false).data(), output, scratch.data());
        EXPECT_TRUE(output.is_near(expected, 5e-4F, 1));
      }

      reference::attention({queries, keys, values}, {}, expected);
      kernels().attention({queries, keys, values}, nullptr, output, scratch.data());
      EXPECT_TRUE(output.is_near(expected, kTolerance * spread, 1));
    }
  }
}

TEST_P(KernelTest, CachedAttentionMatchesTheReferenceOnTheRowsThatItSees) {
  constexpr int kSize = kPlaneChannels;
  const int starts[] = {70, 2, 140};
  for (const bool is_quantized : {false, true}) {
    for (const int run : {1, 5, 16, 33}) {
      const int length = 3 * run;
      const int row_words = is_quantized ? kSize / 2 : kSize;
      TestMatrix query = random_matrix(1, kSize);
      TestMatrix seen = random_matrix(length, kSize);
      std::vector<std::uint32_t> plane(std::size_t{200} * row_words, 0xFFFFFFFFU);
      for (int row = 0; row < length; ++row) {
        std::uint32_t* words = &plane[std::size_t{1} * row_words * (starts[row / run] + row % run)];
        std::fill_n(words, row_words, 0);
        for (int c = 0; c < kSize; ++c) {
          const std::uint32_t bits = to_bfloat16(seen[row][c]);
          seen[row][c] = from_bfloat16(bits);
          words[c % row_words] |= is_quantized && c < row_words ? bits : bits << 16;
        }
      }
      TestMatrix expected(1, kSize);
      reference::attention({query, seen, seen}, {}, expected);

      const PlaneRows rows{reinterpret_cast<const std::byte*>(plane.data()), is_quantized, starts, 3, run};
      std::vector<float> scores(round_up(length, 16));
      TestMatrix output(1, kSize);
      for (int c = 0; c < kSize; ++c) query[0][c] /= 8;
      kernels().add_cached_scores(query[0], rows, scores.data());
      const float total = kernels().softmax_numerators(scores.data(), length);
      kernels().mix_cached_values(scores.data(), rows, output[0]);
      for (int c = 0; c < kSize; ++c) output[0][c] /= total;
      EXPECT_TRUE(output.is_near(expected, kTolerance, 1));
    }
  }
}

TEST_P(KernelTest, DepthwiseConv1dMatchesTheReferenceHoweverItIsSplit) {
  for (const int channels : kOddSizes) {
    for (const auto& [length, width] : {std::pair{1, 9}, {3, 9}, {20, 9}, {7, 1}, {12, 31}}) {
      TestMatrix input = random_matrix(length, channels, length == 7 ? 1e6F : 3);
      TestMatrix taps = random_matrix(width, channels);
      const std::vector<float> bias = random_vector(channels);
      TestMatrix expected(length, channels);
      TestMatrix whole(length, channels);
      TestMatrix by_rows(length, channels);
      reference::depthwise_conv1d(input, taps, bias.data(), expected);
      kernels().depthwise_conv1d(input, taps, bias.data(), 0, whole);
      for (int row = 0; row < length; ++row) {
        kernels().depthwise_conv1d(input, taps, bias.data(), row, by_rows.view().row_range(row, 1));
      }
      EXPECT_TRUE(whole.is_near(expected, kTolerance, 1));
      EXPECT_TRUE(by_rows.equals(whole));
    }
  }
}

TEST_P(KernelTest, Conv2dMatchesTheReference) {
  for (const int channels : kOddSizes) {
    for (const auto& [bins, is_spreading] : {std::pair{1, true}, {8, true}, {9, true}, {2, false}, {7, false}}) {
      const int inputs = is_spreading ? 1 : channels;
      const int step = bins * inputs;
      const reference::Image image{4, bins, inputs, random_vector(4 * step, bins == 8 ? 1e6F : 1)};
      const std::vector<float> taps = random_vector(9 * channels);
      const std::vector<float> bias = random_vector(channels);
      reference::Image result = reference::conv2d(image, {taps.data(), 9, channels, channels}, bias.data(),
                                                  is_spreading ? Activation::relu : Activation::none);
      // The second step of the result reads the last three of the image.
      TestMatrix expected(result.bins, channels);
      for (int bin = 0; bin < result.bins; ++bin) {
        std::copy_n(result.pixels()[result.bins + bin], channels, expected[bin]);
      }
      std::vector<std::vector<float>> bordered(3, std::vector<float>(step + 2 * inputs));
      for (std::ptrdiff_t time = 0; time < 3; ++time) {
        std::copy_n(image.values.begin() + (1 + time) * step, step, bordered[time].begin() + inputs);
      }
      TestMatrix output(result.bins, channels);
      (is_spreading ? kernels().spreading_conv2d : kernels().depthwise_conv2d)(
          {{bordered[0].data(), bordered[1].data(), bordered[2].data()}, taps.data(), bias.data()}, output);
      EXPECT_TRUE(output.is_near(expected, kTolerance, bins == 8 ? 1e6F : 1));
    }
  }
}

TEST_P(KernelTest, LayerNormMatchesTheReference) {
  for (const int size : kOddSizes) {
    TestMatrix input = random_matrix(4, size);
    std::fill_n(input[0], size, 0);
    std::ranges::copy(random_vector(size, 1e15F), input[1]);
    input[2][size / 2] = 1e4F;
    const std::vector<float> gain = random_vector(size);
    const std::vector<float> bias = random_vector(size);
    TestMatrix expected(4, size);
    TestMatrix output(4, size);
    reference::layer_norm(input, gain.data(), bias.data(), 1e-5F, expected);
    kernels().layer_norm(input, gain.data(), bias.data(), 1e-5F, output);
    EXPECT_TRUE(output.is_near(expected, kTolerance, 1));
  }
}

TEST_P(KernelTest, NormalizeMatchesTheReferenceAndKeepsAConstantColumnAtZero) {
  for (const int columns : kOddSizes) {
    for (const int rows : {1, 2, 301}) {
      TestMatrix input = random_matrix(rows, columns, 20);
      for (int row = 0; row < rows; ++row) input[row][0] = -16.635532F;  // the log-mel of silence
      TestMatrix expected(rows, columns);
      TestMatrix output(rows, columns);
      reference::normalize_columns(input, 1e-5F, expected);
      kernels().normalize_columns(input, 1e-5F, output);
      EXPECT_TRUE(output.is_near(expected, kTolerance, 1));
    }
  }
}

TEST_P(KernelTest, LstmCellMatchesTheReference) {
  for (const int size : kOddSizes) {
    for (const float spread : {3.0F, 1e30F}) {
      TestMatrix gates = random_matrix(3, 4 * size, spread);
      TestMatrix cell = random_matrix(3, size, 5);
      TestMatrix expected(3, 2 * size);
      TestMatrix output(3, 2 * size);
      reference::lstm_cell(gates, cell, expected);
      kernels().lstm_cell(gates, cell, output);
      EXPECT_TRUE(output.is_near(expected, kTolerance, 1));
    }
  }
}

TEST_P(KernelTest, AddReluEqualsTheReference) {
  for (const int size : kOddSizes) {
    TestMatrix left = random_matrix(3, size, 1e30F);
    TestMatrix right = random_matrix(3, size, 1e30F);
    TestMatrix expected(3, size);
    TestMatrix output(3, size);
    reference::add_relu(left, right, expected);
    kernels().add_relu(left, right, output);
    EXPECT_TRUE(output.equals(expected));
  }
}

TEST_P(KernelTest, SelectMatchesTheReferenceAndTakesTheFirstOfEquals) {
  for (const int count : kOddSizes) {
    for (const float spread : {0.0F, 5.0F, 1e30F}) {
      // All are negative, so a lane of padding would win.
      std::vector<float> logits = random_vector(count, spread);
      for (float& logit : logits) logit = -1 - std::abs(logit);
      logits.back() = *std::ranges::max_element(logits);
      const Choice expected = reference::select(logits.data(), count);
      const Choice choice = kernels().select(logits.data(), count);
      EXPECT_EQ(choice.index, expected.index);
      EXPECT_NEAR(choice.log_probability, expected.log_probability, kTolerance);
    }
  }
}

TEST_P(KernelTest, SelectShowsALogitThatIsNotFinite) {
  for (const float broken : {NAN, INFINITY}) {
    for (int at = 0; at < 21; ++at) {
      std::vector<float> logits = random_vector(21);
      logits[at] = broken;
      EXPECT_FALSE(std::isfinite(kernels().select(logits.data(), 21).log_probability)) << at;
    }
  }
}

}  // namespace
}  // namespace voxmill::kernels
