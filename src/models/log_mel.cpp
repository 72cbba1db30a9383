#include "models/log_mel.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace voxmill {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

int frequency_count(const MelConfig& config) { return config.fft_size / 2 + 1; }

// All the cosines, then all the sines. Where the window lies within the transform changes only the phase.
std::vector<float> windowed_waves(const MelConfig& config) {
  std::vector<float> waves;
  for (const double phase : {0.0, kTurn / 4}) {
    for (int frequency = 0; frequency < frequency_count(config); ++frequency) {
      for (int at = 0; at < config.window; ++at) {
        const double hann =
            0.5 - 0.5 * std::cos(kTurn * at / (config.has_periodic_window ? config.window : config.window - 1));
        waves.push_back(static_cast<float>(hann * std::cos(kTurn * frequency * at / config.fft_size - phase)));
      }
    }
  }
  return waves;
}

// Slaney's scale is linear up to 1 kHz, which is mel 15, and then takes 27 steps to each factor of 6.4.
double mel_of(double hertz) {
  return hertz < 1000 ? hertz * 15 / 1000 : 15 + 27 * std::log(hertz / 1000) / std::log(6.4);
}
double hertz_of(double mel) { return mel < 15 ? mel * 1000 / 15 : 1000 * std::pow(6.4, (mel - 15) / 27); }

// Triangles of equal area.
std::vector<float> mel_filters(const MelConfig& config) {
  const auto corner = [&](int index) { return hertz_of(mel_of(config.sample_rate / 2.0) * index / (config.bins + 1)); };
  std::vector<float> filters;
  for (int bin = 0; bin < config.bins; ++bin) {
    const double low = corner(bin);
    const double peak = corner(bin + 1);
    const double high = corner(bin + 2);
    for (int frequency = 0; frequency < frequency_count(config); ++frequency) {
      const double hertz = static_cast<double>(frequency) * config.sample_rate / config.fft_size;
      const double height = std::min((hertz - low) / (peak - low), (high - hertz) / (high - peak));
      filters.push_back(static_cast<float>(std::max(0.0, height) * 2 / (high - low)));
    }
  }
  return filters;
}

}  // namespace

Value log_mel(Builder& g, Value samples, Space frames, const MelConfig& config) {
  const int frequencies = frequency_count(config);
  const Weight waves{"features.waves", 2 * frequencies, config.window, [config] { return windowed_waves(config); }};
  const Weight filters{"features.filters", config.bins, frequencies, [config] { return mel_filters(config); }};
  const Weight floor{"features.floor", 1, config.bins,
                     [config] { return std::vector(config.bins, config.added_power); }};

  Value x =
      g.frame("features.frames", samples, frames, {config.window, config.hop, config.preemphasis, config.mirrors});
  x = g.linear(x, {"features.power", waves}, {.activation = Activation::power, .keep_float = true});
  return g.linear(x, {"features.log_mel", filters, floor},
                  {.activation = Activation::log, .scale = config.scale, .keep_float = true});
}

}  // namespace voxmill
