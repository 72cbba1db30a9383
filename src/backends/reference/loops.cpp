#include "backends/reference/loops.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace voxmill::reference {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

double activate(Activation activation, double value, double partner = 0) {
  switch (activation) {
    case Activation::none:
      break;
    case Activation::relu:
      return std::max(value, 0.0);
    case Activation::silu:
      return value * sigmoid(value);
    case Activation::gelu:
      return value * std::erfc(-value / std::sqrt(2.0)) / 2;
    case Activation::log:
      return std::log(value);
    case Activation::glu:
      return value * sigmoid(partner);
    case Activation::power:
      return value * value + partner * partner;
    case Activation::magnitude:
      return std::hypot(value, partner);
  }
  return value;
}

// Several running sums let the compiler use vectors.
double dot(const float* a, const float* b, int count) {
  constexpr int kSums = 16;
  float sums[kSums] = {};
  int at = 0;
  for (; at + kSums <= count; at += kSums) {
    for (int lane = 0; lane < kSums; ++lane) sums[lane] += a[at + lane] * b[at + lane];
  }
  for (; at < count; ++at) sums[0] += a[at] * b[at];
  return std::accumulate(sums, sums + kSums, 0.0);
}

struct Moments {
  double mean = 0;
  double squares = 0;  // of the distances from the mean
};

Moments moments_of(const float* values, int count, std::ptrdiff_t stride) {
  Moments moments;
  for (int at = 0; at < count; ++at) moments.mean += values[at * stride];
  moments.mean /= count;
  for (int at = 0; at < count; ++at) moments.squares += std::pow(values[at * stride] - moments.mean, 2);
  return moments;
}

}  // namespace

void linear(ConstMatrix input, ConstMatrix weights, const Epilogue& epilogue, Matrix output) {
  constexpr int kCachedRows = 16;
  for (int first = 0; first < input.rows; first += kCachedRows) {
    for (int column = 0; column < output.columns; ++column) {
      for (int row = first; row < std::min(input.rows, first + kCachedRows); ++row) {
        const auto product = [&](int unit) {
          return dot(input[row], weights[unit], input.columns) + (epilogue.bias != nullptr ? epilogue.bias[unit] : 0);
        };
        const double partner = is_paired(epilogue.activation) ? product(output.columns + column) : 0;
        const double residual = epilogue.residual.data != nullptr ? epilogue.residual[row][column] : 0;
        output[row][column] =
            static_cast<float>(residual + epilogue.scale * activate(epilogue.activation, product(column), partner));
      }
    }
  }
}

std::vector<double> attention_scores(const AttentionHead& head, ConstMatrix positions, int query) {
  const int size = head.keys.columns;
  const auto biased = [&](const float* bias) {
    std::vector<float> sum(head.queries[query], head.queries[query] + size);
    for (int c = 0; bias != nullptr && c < size; ++c) sum[c] += bias[c];
    return sum;
  };
  const std::vector<float> for_content = biased(head.content_bias);
  const std::vector<float> for_position = biased(head.position_bias);
  std::vector<double> scores(head.keys.rows);
  for (int key = 0; key < head.keys.rows; ++key) {
    scores[key] = dot(for_content.data(), head.keys[key], size);
    if (positions.data != nullptr) scores[key] += dot(for_position.data(), positions[head.centre + key - query], size);
    scores[key] /= std::sqrt(size);
  }
  return scores;
}

void attention(const AttentionHead& head, ConstMatrix positions, Matrix output) {
  for (int query = 0; query < head.queries.rows; ++query) {
    const std::vector<double> scores = attention_scores(head, positions, query);
    const double top = *std::max_element(scores.begin(), scores.end());
    std::vector<double> sums(output.columns);
    double total = 0;
    for (int key = 0; key < head.keys.rows; ++key) {
      const double weight = std::exp(scores[key] - top);
      total += weight;
      for (int c = 0; c < output.columns; ++c) sums[c] += weight * head.values[key][c];
    }
    for (int c = 0; c < output.columns; ++c) output[query][c] = static_cast<float>(sums[c] / total);
  }
}

void depthwise_conv1d(ConstMatrix sequence, ConstMatrix taps, const float* bias, Matrix output) {
  for (int row = 0; row < sequence.rows; ++row) {
    for (int c = 0; c < sequence.columns; ++c) {
      double sum = bias[c];
      for (int tap = 0; tap < taps.rows; ++tap) {
        const int source = row + tap - taps.rows / 2;
        if (source >= 0 && source < sequence.rows) sum += sequence[source][c] * taps[tap][c];
      }
      output[row][c] = static_cast<float>(activate(Activation::silu, sum));
    }
  }
}

Image conv2d(const Image& input, ConstMatrix taps, const float* bias, Activation activation) {
  Image output{(input.time + 1) / 2, (input.bins + 1) / 2, taps.columns};
  for (int time = 0; time < output.time; ++time) {
    for (int bin = 0; bin < output.bins; ++bin) {
      for (int c = 0; c < output.channels; ++c) {
        double sum = bias[c];
        for (int tap = 0; tap < 9; ++tap) {
          const int from_time = 2 * time + tap / 3 - 1;
          const int from_bin = 2 * bin + tap % 3 - 1;
          if (from_time < 0 || from_time >= input.time || from_bin < 0 || from_bin >= input.bins) continue;
          sum += taps[tap][c] * input.values[(from_time * input.bins + from_bin) * input.channels + c % input.channels];
        }
        output.values.push_back(static_cast<float>(activate(activation, sum)));
      }
    }
  }
  return output;
}

void layer_norm(ConstMatrix input, const float* gain, const float* bias, float epsilon, Matrix output) {
  for (int row = 0; row < input.rows; ++row) {
    const Moments moments = moments_of(input[row], input.columns, 1);
    const double deviation = std::sqrt(moments.squares / input.columns + epsilon);
    for (int c = 0; c < input.columns; ++c) {
      output[row][c] = static_cast<float>((input[row][c] - moments.mean) / deviation * gain[c] + bias[c]);
    }
  }
}

void normalize_columns(ConstMatrix input, float epsilon, Matrix output) {
  for (int c = 0; c < input.columns; ++c) {
    const Moments moments = moments_of(input.data + c, input.rows, input.stride);
    const double deviation = std::sqrt(moments.squares / std::max(1, input.rows - 1)) + epsilon;
    for (int row = 0; row < input.rows; ++row) {
      output[row][c] = static_cast<float>((input[row][c] - moments.mean) / deviation);
    }
  }
}

void lstm_cell(ConstMatrix gates, ConstMatrix cell, Matrix output) {
  const int size = cell.columns;
  for (int row = 0; row < cell.rows; ++row) {
    for (int c = 0; c < size; ++c) {
      const auto gate = [&](int which) -> double { return gates[row][which * size + c]; };
      const double next = sigmoid(gate(1)) * cell[row][c] + sigmoid(gate(0)) * std::tanh(gate(2));
      output[row][c] = static_cast<float>(sigmoid(gate(3)) * std::tanh(next));
      output[row][size + c] = static_cast<float>(next);
    }
  }
}

void add_relu(ConstMatrix left, ConstMatrix right, Matrix output) {
  for (int row = 0; row < output.rows; ++row) {
    for (int c = 0; c < output.columns; ++c) output[row][c] = std::max(left[row][c] + right[row][c], 0.0F);
  }
}

Choice select(const float* logits, int count) {
  const float* top = std::max_element(logits, logits + count);
  double total = 0;
  for (int at = 0; at < count; ++at) total += std::exp(static_cast<double>(logits[at]) - *top);
  return {static_cast<int>(top - logits), static_cast<float>(-std::log(total))};
}

}  // namespace voxmill::reference
