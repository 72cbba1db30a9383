#include "speech/tone_detector.h"

#include <algorithm>

namespace voxmill {

ToneDetector::Fit ToneDetector::fit(const SoundFrame& frame) {
  constexpr int kSize = SoundFrame::kSamples;
  std::copy_n(samples_.begin() + kSize, kSize, samples_.begin());
  std::ranges::copy(frame.samples, samples_.begin() + kSize);

  // An offset would pass for a tone, so it is the steps between samples that are predicted. Every third is enough.
  Products& products = recent_.emplace_back();
  for (int at = 0; at < frame.count; at += 3) {
    std::array<double, kTaps + 1> taps{};
    for (int tap = 0; tap <= kTaps; ++tap) {
      const int place = kSize + at - (kTaps - tap) * kTapSpacing;
      taps[tap] = samples_[place] - samples_[place - 4];
    }
    for (int row = 0; row <= kTaps; ++row) {
      for (int column = row; column <= kTaps; ++column) products[row][column] += taps[row] * taps[column];
    }
  }
  if (std::ssize(recent_) < kFrames) return {};
  recent_.pop_front();

  Products sums{};
  for (const Products& one : recent_) {
    for (int row = 0; row <= kTaps; ++row) {
      for (int column = row; column <= kTaps; ++column) sums[row][column] += one[row][column];
    }
  }
  // Eliminating the taps leaves the error of the best prediction. One sinusoid needs only two of them.
  const double energy = sums[kTaps][kTaps];
  for (int tap = 0; tap < kTaps; ++tap) {
    if (sums[tap][tap] <= 1e-9 * energy) continue;
    for (int row = tap + 1; row <= kTaps; ++row) {
      for (int column = row; column <= kTaps; ++column) {
        sums[row][column] -= sums[tap][row] * sums[tap][column] / sums[tap][tap];
      }
    }
  }
  constexpr double kPredicted = (kFrames - 1) * kSize / 3.0;
  return {static_cast<float>(energy / kPredicted), static_cast<float>(std::max(0.0, sums[kTaps][kTaps]) / kPredicted)};
}

}  // namespace voxmill
