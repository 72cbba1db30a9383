#pragma once

#include <array>
#include <cmath>
#include <deque>

#include "speech/sound_frame.h"

namespace voxmill {

// Finds the tones of a telephone line: ringing, busy, hold beeps and keys. Each is one or two sinusoids, so four
// earlier samples predict every sample almost exactly. A voice has more harmonics, and its pitch moves.
class ToneDetector {
 public:
  // How many frames a verdict covers, this one being the last.
  static constexpr int kFrames = 8;

  // Mean powers over those frames. They are infinite until there are enough.
  struct Fit {
    float whole = INFINITY;
    float rest = INFINITY;  // what no tone explains

    bool is_tone() const { return rest < 0.004F * whole; }  // 24 dB down
  };

  Fit fit(const SoundFrame& frame);

 private:
  static constexpr int kTaps = 4;
  static constexpr int kTapSpacing = 73;  // wide, or any narrow band of sound would be predictable
  static_assert(kTaps * kTapSpacing <= SoundFrame::kSamples);

  // The sums of products of the taps and, last, the sample that they predict. Only the upper triangle is used.
  using Products = std::array<std::array<double, kTaps + 1>, kTaps + 1>;

  std::array<float, std::size_t{2} * SoundFrame::kSamples> samples_{};  // the frame before, then this one
  std::deque<Products> recent_;
};

}  // namespace voxmill
