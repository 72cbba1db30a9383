#include "models/silero/model.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "graph/builder.h"

namespace voxmill::silero {
namespace {

constexpr int kContext = 64;  // samples before a step, and mirrored after it
constexpr int kWindow = 256;
constexpr int kWindowsPerStep = 4;
constexpr int kBins = kWindow / 2 + 1;
constexpr int kHidden = 128;
constexpr std::ptrdiff_t kGates = 4 * std::ptrdiff_t{kHidden};

// A pass stays in the second-level cache. Periods that step together share each load of the LSTM's weights.
constexpr int kStepsPerPass = 32;
constexpr int kPeriodsAtOnce = 4;

struct Layers {
  Builder& g;
  const Safetensors& file;

  Weight matrix(const std::string& name, int rows, int columns) const {
    return {name, rows, columns, [&from = file, name, rows, columns] {
              return from.read_floats(name, {rows, columns});
            }};
  }

  // From [outputs, inputs, 3] to [outputs, taps, inputs], with the middle tap alone if there is to be one.
  Affine convolution(const std::string& name, int outputs, int inputs, int taps) const {
    const auto load = [&from = file, name, outputs, inputs, taps] {
      const std::vector<float> stored = from.read_floats(name + ".weight", {outputs, inputs, 3});
      std::vector<float> values;
      for (int output = 0; output < outputs; ++output) {
        for (int tap = 1 - taps / 2; tap <= 1 + taps / 2; ++tap) {
          for (int input = 0; input < inputs; ++input) values.push_back(stored[(output * inputs + input) * 3 + tap]);
        }
      }
      return values;
    };
    return {name, {name + ".weight", outputs, taps * inputs, load}, matrix(name + ".bias", 1, outputs)};
  }

  Value convolve(Value x, const std::string& name, int outputs, Space result, int stride) const {
    const Value frames = g.frame(name + ".frames", x, result, {.size = 3, .hop = stride});
    return g.linear(frames, convolution(name, outputs, x.columns, 3), {.activation = Activation::relu});
  }

  Affine halved_head() const {
    Weight weight = matrix("final_conv.weight", 1, kHidden);
    weight.load = [whole = weight.load] {
      std::vector<float> values = whole();
      for (float& value : values) value /= 2;
      return values;
    };
    return {"final_conv", weight, matrix("final_conv.bias", 1, 1)};
  }

  Affine lstm_part(const std::string& part) const {
    return {"lstm_cell." + part, matrix("lstm_cell.weight_" + part, kGates, kHidden),
            matrix("lstm_cell.bias_" + part, 1, kGates)};
  }
};

}  // namespace

Graphs::Graphs(const Safetensors& weights) {
  Builder g(program);
  const Layers layers{g, weights};

  encoder = g.begin("encoder");
  windows = g.space(kWindowsPerStep * kStepsPerPass);
  halves = g.space(2 * kStepsPerPass);
  steps = g.space(kStepsPerPass);
  samples = g.input("samples", windows, kWindow);
  Value x = g.linear(samples, {"stft_conv", layers.matrix("stft_conv.weight", 2 * kBins, kWindow)},
                     {.activation = Activation::magnitude});  // [4 * steps, 129]
  x = layers.convolve(x, "conv1", 128, windows, 1);
  x = layers.convolve(x, "conv2", 64, halves, 2);
  x = layers.convolve(x, "conv3", 64, steps, 2);  // [steps, 64]
  x = g.linear(x, layers.convolution("conv4", kHidden, 64, 1), {.activation = Activation::relu});
  gates = g.output(g.linear(x, layers.lstm_part("ih")));

  recurrence = g.begin("recurrence");
  periods = g.space(kPeriodsAtOnce);
  step_gates = g.input("gates", periods, kGates);
  state = g.input("state", periods, 2 * kHidden);
  x = g.linear(state.slice(0, kHidden), layers.lstm_part("hh"), {.residual = step_gates});
  next_state = g.output(g.lstm_cell("lstm_cell", x, state.slice(kHidden, kHidden)));
  const Value hidden = next_state.slice(0, kHidden);
  logits = g.output(g.linear(g.add_relu("twice_relu", hidden, hidden), layers.halved_head()));
}

Stream::Stream(const Graphs& graphs, Executor& executor)
    : graphs_(graphs), executor_(executor), samples_(kContext), gates_(kWarmUp * kGates) {}

int Stream::waiting_steps() const { return static_cast<int>(std::ssize(gates_) / kGates) - kWarmUp; }

std::vector<float> Stream::push(std::span<const float> samples) {
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  std::vector<float> probabilities;
  while (std::ssize(samples_) >= kContext + kStepsPerPass * kStepSamples) {
    encode();
    if (waiting_steps() == kPeriodsAtOnce * kPeriod) std::ranges::copy(recur(), std::back_inserter(probabilities));
  }
  return probabilities;
}

std::vector<float> Stream::finish() {
  samples_.resize(kContext + round_up<std::size_t>(samples_.size() - kContext, kStepSamples));
  if (samples_.size() > kContext) encode();
  return recur();
}

void Stream::encode() {
  const int steps = std::min(kStepsPerPass, static_cast<int>(samples_.size()) / kStepSamples);
  executor_.set_lengths(graphs_.windows, std::vector(steps, kWindowsPerStep));
  executor_.set_lengths(graphs_.halves, std::vector(steps, 2));
  executor_.set_lengths(graphs_.steps, std::vector(steps, 1));
  std::array<float, kStepSamples + 2 * kContext> padded{};
  for (int step = 0; step < steps; ++step) {
    const auto end =
        std::copy_n(samples_.begin() + std::ptrdiff_t{step} * kStepSamples, kContext + kStepSamples, padded.begin());
    std::reverse_copy(end - kContext - 1, end - 1, end);
    for (int window = 0; window < kWindowsPerStep; ++window) {
      executor_.write(graphs_.samples, step * kWindowsPerStep + window,
                      std::span(padded).subspan(window * kWindow / 2, kWindow));
    }
  }
  executor_.run(graphs_.encoder);
  const std::span<const float> gates = executor_.read(graphs_.gates);
  gates_.insert(gates_.end(), gates.begin(), gates.end());
  samples_.erase(samples_.begin(), samples_.begin() + std::ptrdiff_t{steps} * kStepSamples);
}

std::vector<float> Stream::recur() {
  const int steps = waiting_steps();
  std::vector<float> probabilities(steps);
  std::vector<float> state(std::size_t{kPeriodsAtOnce} * 2 * kHidden);
  for (int time = -kWarmUp; time < std::min(steps, kPeriod); ++time) {
    // Only the last period can be short.
    const int periods = divide_up(steps - std::max(0, time), kPeriod);
    if (periods == 0) break;
    if (time == 0 && is_at_start_) std::fill_n(state.begin(), 2 * kHidden, 0.0F);
    executor_.set_lengths(graphs_.periods, std::array{periods});
    executor_.write(graphs_.state, 0, std::span(state).first(std::size_t{2} * kHidden * periods));
    for (int period = 0; period < periods; ++period) {
      executor_.write(graphs_.step_gates, period,
                      std::span(gates_).subspan((kWarmUp + period * kPeriod + time) * kGates, kGates));
    }
    executor_.run(graphs_.recurrence);
    std::ranges::copy(executor_.read(graphs_.next_state), state.begin());
    for (int period = 0; time >= 0 && period < periods; ++period) {
      probabilities[period * kPeriod + time] = 1 / (1 + std::exp(-executor_.read(graphs_.logits)[period]));
    }
  }
  gates_.erase(gates_.begin(), gates_.end() - kWarmUp * kGates);
  is_at_start_ = false;
  return probabilities;
}

}  // namespace voxmill::silero
