#include "backends/cpu/subsampler.h"

#include <algorithm>

#include "base/error.h"

namespace voxmill {
namespace {

// Enough for a step of any layer, with its borders.
std::size_t step_floats(const op::Subsample& op) {
  const std::size_t bins = halved(op.input.columns) + 2;
  return round_up<std::size_t>(bins * std::max(2, op.taps.columns), 16);
}

std::size_t narrow_floats(const op::Subsample& op) {
  return kernels::int16_panel_floats(round_up(op.taps.columns, kernels::kBlockOutputs), op.taps.columns);
}

std::size_t ring_floats(const op::Subsample& op) { return step_floats(op) * (2 + 3 * (1 + op.stages.size())); }

}  // namespace

std::size_t Subsampler::scratch_floats(const op::Subsample& op) {
  return ring_floats(op) + op.stages.size() * narrow_floats(op) +
         std::size_t{8} * kernels::padded_depth(op.taps.columns);
}

Subsampler::Subsampler(const kernels::Kernels& kernels, const kernels::Int16Kernels* int16, const HostMemory& memory,
                       const op::Subsample& op, int sequence, float* scratch)
    : kernels_(kernels),
      int16_(int16),
      memory_(memory),
      op_(op),
      input_(memory.sequence(op.input, sequence)),
      last_layer_(1 + static_cast<int>(op.stages.size())),
      zeros_(scratch),
      before_pointwise_(scratch + step_floats(op)),
      narrow_(scratch + ring_floats(op)) {
  if (last_layer_ >= kMaxLayers) throw Error(ErrorCode::internal, "too many subsampling stages");
  std::fill_n(zeros_, step_floats(op), 0.0F);
  for (int layer = 0; layer <= last_layer_; ++layer) {
    layers_[layer] = {halved(input_.rows, layer), halved(input_.columns, layer), layer == 0 ? 1 : op.taps.columns,
                      scratch + step_floats(op) * (2 + 3 * layer)};
  }
  for (std::size_t at = 0; int16 != nullptr && at < op.stages.size(); ++at) {
    int16->narrow_panels(memory.data(op.stages[at].pointwise), round_up(op.taps.columns, kernels::kBlockOutputs),
                         op.taps.columns, narrow_ + at * narrow_floats(op));
  }
}

void Subsampler::write_step(int time, float* output) { compute(last_layer_, time, output); }

const float* Subsampler::step(int layer, int time) {
  Layer& kept = layers_[layer];
  if (time < 0 || time >= kept.length) return zeros_;
  float* row = kept.ring + time % 3 * step_floats(op_);
  if (std::exchange(kept.held[time % 3], time) != time) {
    std::fill_n(row, kept.channels, 0.0F);
    std::fill_n(row + std::ptrdiff_t{1 + kept.bins} * kept.channels, kept.channels, 0.0F);
    compute(layer, time, row + kept.channels);
  }
  return row;
}

void Subsampler::compute(int layer, int time, float* output) {
  if (layer == 0) {
    std::copy_n(input_[time], input_.columns, output);
    return;
  }
  const int channels = layers_[layer].channels;
  const Matrix result{output, layers_[layer].bins, channels, channels};
  const auto below = [&](Value taps, Value bias) {
    return kernels::Conv2dRows{
        {step(layer - 1, 2 * time - 1), step(layer - 1, 2 * time), step(layer - 1, 2 * time + 1)},
        memory_.data(taps),
        memory_.data(bias)};
  };
  if (layer == 1) {
    kernels_.spreading_conv2d(below(op_.taps, op_.bias), result);
    return;
  }
  const op::Subsample::Stage& stage = op_.stages[layer - 2];
  const Matrix halfway{before_pointwise_, result.rows, channels, channels};
  kernels_.depthwise_conv2d(below(stage.taps, stage.bias), halfway);
  const Epilogue epilogue{memory_.data(stage.pointwise_bias), Activation::relu};
  if (int16_ == nullptr) {
    return kernels_.linear_float(halfway, memory_.data(stage.pointwise), epilogue, result,
                                 {0, kernels::block_count(channels)});
  }
  int16_->linear(halfway, narrow_ + (layer - 2) * narrow_floats(op_), epilogue, result,
                 narrow_ + op_.stages.size() * narrow_floats(op_));
}

}  // namespace voxmill
