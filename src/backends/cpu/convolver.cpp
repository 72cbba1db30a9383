#include "backends/cpu/convolver.h"

#include <algorithm>
#include <cmath>

namespace voxmill {

Convolver::Convolver(const kernels::Kernels& kernels, const Program& program, const op::Conv2d& op, const float* panels,
                     bool is_quantized)
    : kernels_(kernels),
      op_(op),
      panels_(panels),
      channels_(op.input.columns / op.shape.bins),
      outputs_(program[op.weight].rows) {
  if (!is_quantized || op.shape.keep_float) return;
  using kernels::kPanelOutputs;
  const std::ptrdiff_t depth = op.weight.columns;
  const std::ptrdiff_t size = op.shape.size;
  weights_.resize(depth * outputs_);
  for (std::ptrdiff_t output = 0; output < outputs_; ++output) {
    const float* lane = panels + output / kPanelOutputs * kPanelOutputs * depth + output % kPanelOutputs;
    float top = 1e-15F;
    for (std::ptrdiff_t k = 0; k < depth; ++k) top = std::max(top, std::abs(lane[k * kPanelOutputs]));
    const float scale = scales_.emplace_back(top / kernels::kConvWeightLimit);
    for (std::ptrdiff_t k = 0; k < depth; ++k) {
      const std::ptrdiff_t tap = k / channels_;
      const std::ptrdiff_t by_time = (tap % size * size + tap / size) * channels_ + k % channels_;
      weights_[(by_time / 4 * outputs_ + output) * 4 + by_time % 4] =
          static_cast<std::int8_t>(std::lrint(lane[k * kPanelOutputs] / scale));
    }
  }
}

std::size_t Convolver::scratch_floats(const op::Conv2d& op) {
  return std::size_t{3} * (op.shape.bins + 2) * (op.input.columns / op.shape.bins);
}

void Convolver::run(const HostMemory& memory, int sequence, int first, int end, Value result, float* scratch) const {
  const Operands operands{memory.sequence(op_.input, sequence),
                          op_.residual ? memory.sequence(op_.residual, sequence) : Matrix{}, memory.data(op_.bias),
                          memory.sequence(result, sequence)};
  if (weights_.empty()) return run_float(operands, first, end, scratch);
  run_int8(operands, first, end, reinterpret_cast<std::uint8_t*>(scratch));
}

// With the time steps interleaved, each output's inputs lie end to end, as the overlapping rows of a matrix.
void Convolver::run_float(const Operands& operands, int first, int end, float* scratch) const {
  const auto [bins, size, stride, has_relu, keep_float] = op_.shape;
  const std::ptrdiff_t channels = channels_;
  const bool adds_first = has_relu && op_.residual;
  for (int time = first; time < end; ++time) {
    std::fill_n(scratch, scratch_floats(op_), 0.0F);
    for (int tap = 0; tap < size; ++tap) {
      const int row = time + tap - size / 2;
      for (int bin = 0; bin < bins && row >= 0 && row < operands.input.rows; ++bin) {
        const float* from = operands.input[row] + bin * channels;
        float* to = scratch + ((bin + size / 2) * size + tap) * channels;
        for (std::ptrdiff_t c = 0; c < channels; ++c) to[c] = from[c];
      }
    }
    const Matrix output = pixels_of(operands.output, time);
    const ConstMatrix residual{op_.residual ? operands.residual[time] : nullptr, output.rows, outputs_, outputs_};
    const Epilogue epilogue{operands.bias, has_relu && !adds_first ? Activation::relu : Activation::none, 1,
                            adds_first ? ConstMatrix{} : residual};
    kernels_.linear_float({scratch, output.rows, op_.weight.columns, channels * size * stride}, panels_, epilogue,
                          output, {0, kernels::block_count(outputs_)});
    if (adds_first) kernels_.add_relu(output, residual, output);
  }
}

void Convolver::run_int8(const Operands& operands, int first, int end, std::uint8_t* scratch) const {
  const auto [bins, size, stride, has_relu, keep_float] = op_.shape;
  const std::ptrdiff_t row_bytes = std::ptrdiff_t{bins + 2} * channels_;
  const std::ptrdiff_t border = std::ptrdiff_t{size / 2} * channels_;
  std::fill_n(scratch, size * row_bytes, 0);
  kernels::Int8Conv2d conv{.times = size,
                           .depth = size * channels_,
                           .step = stride * channels_,
                           .weights = weights_.data(),
                           .weight_scales = scales_.data(),
                           .bias = operands.bias,
                           .has_relu = has_relu};
  // Each step rounds one more row into a ring. One beyond the sequence has the scale zero.
  for (int time = first - (size - 1), count = 0; time < end; ++time, ++count) {
    const int newest = time + size / 2;
    std::uint8_t* place = scratch + count % size * row_bytes;
    std::shift_left(conv.rows, conv.rows + size, 1);
    std::shift_left(conv.row_scales, conv.row_scales + size, 1);
    conv.rows[size - 1] = place;
    conv.row_scales[size - 1] =
        newest < 0 || newest >= operands.input.rows
            ? 0
            : kernels_.quantize_unsigned(operands.input[newest], op_.input.columns, place + border);
    if (time < first) continue;
    if (op_.residual) conv.residual = operands.residual[time];
    kernels_.conv2d_int8(conv, pixels_of(operands.output, time));
  }
}

}  // namespace voxmill
