// The ops that work on a sequence's statistics. They are light enough for plain loops.

#include <algorithm>
#include <cmath>
#include <functional>

#include "backends/host/host_executor.h"

namespace voxmill {
namespace {

void write_means(ConstMatrix rows, float* means) {
  std::fill_n(means, rows.columns, 0.0F);
  for (int row = 0; row < rows.rows; ++row) std::transform(means, means + rows.columns, rows[row], means, std::plus());
  for (int c = 0; c < rows.columns; ++c) means[c] /= static_cast<float>(std::max(1, rows.rows));
}

void write_deviations(ConstMatrix rows, const float* means, float* deviations) {
  std::fill_n(deviations, rows.columns, 0.0F);
  for (int row = 0; row < rows.rows; ++row) {
    for (int c = 0; c < rows.columns; ++c) deviations[c] += (rows[row][c] - means[c]) * (rows[row][c] - means[c]);
  }
  for (int c = 0; c < rows.columns; ++c)
    deviations[c] = std::sqrt(deviations[c] / static_cast<float>(std::max(1, rows.rows - 1)));
}

}  // namespace

void HostExecutor::apply(const op::Center& op, Value result) {
  std::vector<float> means(result.columns);
  for (int sequence = 0; sequence < memory_.sequence_count(result); ++sequence) {
    const ConstMatrix input = memory_.sequence(op.input, sequence);
    const Matrix output = memory_.sequence(result, sequence);
    write_means(input, means.data());
    for (int row = 0; row < input.rows; ++row)
      std::transform(input[row], input[row] + input.columns, means.begin(), output[row], std::minus());
  }
}

void HostExecutor::apply(const op::Pool& op, Value result) {
  std::vector<float> pooled(result.columns);
  for (int sequence = 0; sequence < memory_.sequence_count(result); ++sequence) {
    const ConstMatrix input = memory_.sequence(op.input, sequence);
    write_means(input, pooled.data());
    if (result.columns > input.columns) write_deviations(input, pooled.data(), pooled.data() + input.columns);
    std::ranges::copy(pooled, memory_.sequence(result, sequence).data);
  }
}

void HostExecutor::apply(const op::GatedTaps& op, Value result) {
  const std::ptrdiff_t width = result.columns;
  const int taps = op.input.columns / result.columns;
  std::vector<float> gates(width);
  for (int sequence = 0; sequence < memory_.sequence_count(result); ++sequence) {
    const ConstMatrix input = memory_.sequence(op.input, sequence);
    const Matrix output = memory_.sequence(result, sequence);
    const float* logits = memory_.sequence(op.gates, sequence).data;
    std::transform(logits, logits + width, gates.begin(), [](float logit) { return 1 / (1 + std::exp(-logit)); });
    for (int row = 0; row < output.rows; ++row) {
      float* sums = output[row];
      std::fill_n(sums, width, 0.0F);
      for (int tap = 0; tap < taps; ++tap) {
        const int source = row + (tap - taps / 2) * op.dilation;
        if (source >= 0 && source < input.rows)
          std::transform(sums, sums + width, input[source] + tap * width, sums, std::plus());
      }
      std::transform(sums, sums + width, gates.begin(), sums, std::multiplies());
    }
  }
}

}  // namespace voxmill
