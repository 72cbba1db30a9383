#include "models/campplus/filter_bank.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace voxmill::campplus {
namespace {

constexpr int kFrequencies = 256;  // no filter reaches the last of the transform's 257

// All the cosines, then all the sines, under Povey's window.
std::vector<float> povey_waves() {
  constexpr double kFullTurn = 2 * std::numbers::pi;
  std::vector<float> waves;
  for (int row = 0; row < 2 * kFrequencies; ++row) {
    const double phase = row < kFrequencies ? 0 : kFullTurn / 4;
    for (int at = 0; at < kFrameSamples; ++at) {
      const double window = std::pow(0.5 - 0.5 * std::cos(kFullTurn * at / (kFrameSamples - 1)), 0.85);
      waves.push_back(
          static_cast<float>(window * std::cos(kFullTurn * (row % kFrequencies) * at / (2 * kFrequencies) - phase)));
    }
  }
  return waves;
}

// Triangles of height 1 that are straight in mels, from 20 Hz to 8 kHz.
std::vector<float> triangles() {
  const auto mels = [](double hertz) { return 1127 * std::log1p(hertz / 700); };
  const double step = (mels(8000) - mels(20)) / (kMelBins + 1);
  std::vector<float> filters;
  for (int bin = 0; bin < kMelBins; ++bin) {
    for (int frequency = 0; frequency < kFrequencies; ++frequency) {
      const double place = (mels(8000.0 * frequency / kFrequencies) - mels(20)) / step;
      filters.push_back(static_cast<float>(std::max(0.0, 1 - std::abs(place - (bin + 1)))));
    }
  }
  return filters;
}

}  // namespace

Frame emphasised_frame(std::span<const float> samples) {
  constexpr double kPreemphasis = 0.97;
  const double mean = std::reduce(samples.begin(), samples.begin() + kFrameSamples, 0.0) / kFrameSamples;
  Frame frame{};  // the window is zero at the first sample
  for (int at = 1; at < kFrameSamples; ++at)
    frame[at] = static_cast<float>(samples[at] - kPreemphasis * samples[at - 1] - (1 - kPreemphasis) * mean);
  return frame;
}

Value filter_bank(Builder& g, Value frames, Space space) {
  const Weight waves{"features.waves", 2 * kFrequencies, kFrameSamples, povey_waves};
  const Weight filters{"features.filters", kMelBins, kFrequencies, triangles};
  const Weight above_zero{"features.above_zero", 1, kMelBins, [] { return std::vector(kMelBins, 1e-12F); }};
  Value x = g.linear(frames, {"features.power", waves}, {.activation = Activation::power, .keep_float = true});
  x = g.linear(x, {"features.log_mel", filters, above_zero}, {.activation = Activation::log, .keep_float = true});
  using Limits = std::numeric_limits<float>;
  x = g.floor("features.floor", space, {x, Limits::max(), std::log(Limits::epsilon()), 0});
  return g.center("features.centred", x);
}

}  // namespace voxmill::campplus
