#pragma once

#include <cmath>
#include <numbers>
#include <random>
#include <vector>

namespace voxmill::test {

// Builds a recording at 16 kHz. Levels are peak amplitudes.
class Sound {
 public:
  explicit Sound(float hiss = 0, unsigned seed = 1) : hiss_(hiss), random_(seed) {}

  Sound& pause(double seconds) { return talk(seconds, 0); }

  // Four syllables a second, each at a pitch of its own, which rises.
  Sound& talk(double seconds, float level = 0.3F) {
    constexpr int kSyllable = 4000;
    float pitch = 0;
    for (int at = 0; at < seconds * 16000; ++at) {
      if (at % kSyllable == 0) pitch = 0.25F + 0.15F * noise();
      const auto time = static_cast<float>(at % kSyllable);
      const float swell = time < 3000 ? std::sin(time * 3.14159F / 3000) : 0;
      samples.push_back(level * swell * std::sin(pitch * time * (1 + time / 6000)) + hiss_ * noise());
    }
    return *this;
  }

  // Two sinusoids, as a telephone line plays them.
  Sound& tone(double seconds, double low_hertz, double high_hertz) {
    constexpr double kStep = 2 * std::numbers::pi / 16000;
    for (int at = 0; at < seconds * 16000; ++at) {
      const double wave = std::sin(kStep * low_hertz * at) + std::sin(kStep * high_hertz * at);
      samples.push_back(0.1F * static_cast<float>(wave) + hiss_ * noise());
    }
    return *this;
  }

  Sound& click() {
    for (int at = 0; at < 48; ++at) samples.push_back(0.5F * noise());
    return *this;
  }

  // Talk with no gap between its syllables.
  Sound& babble(double seconds) {
    const std::vector<float> other = Sound(0, random_()).pause(0.125).talk(seconds).samples;
    const std::size_t first = samples.size();
    talk(seconds);
    for (std::size_t at = first; at < samples.size(); ++at) samples[at] += other[at - first];
    return *this;
  }

  std::vector<float> samples;

 private:
  float noise() { return static_cast<float>(random_() % 2001) / 1000 - 1; }

  float hiss_;
  std::minstd_rand random_;
};

}  // namespace voxmill::test
