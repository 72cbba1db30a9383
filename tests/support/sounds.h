#pragma once

#include <cmath>
#include <random>
#include <vector>

namespace voxmill::test {

// Builds a recording at 16 kHz. Levels are peak amplitudes.
class Sound {
 public:
  explicit Sound(float hiss = 0, unsigned seed = 1) : hiss_(hiss), random_(seed) {}

  Sound& pause(double seconds) { return talk(seconds, 0); }

  // Four syllables a second, each at a pitch of its own.
  Sound& talk(double seconds, float level = 0.3F) {
    constexpr int kSyllable = 4000;
    float pitch = 0;
    for (int at = 0; at < seconds * 16000; ++at) {
      if (at % kSyllable == 0) pitch = 0.25F + 0.15F * noise();
      const auto time = static_cast<float>(at % kSyllable);
      const float swell = time < 3000 ? std::sin(time * 3.14159F / 3000) : 0;
      samples.push_back(level * swell * std::sin(pitch * time) + hiss_ * noise());
    }
    return *this;
  }

  std::vector<float> samples;

 private:
  float noise() { return static_cast<float>(random_() % 2001) / 1000 - 1; }

  float hiss_;
  std::minstd_rand random_;
};

}  // namespace voxmill::test
