#pragma once

#include <span>
#include <vector>

#include "audio/ffmpeg.h"

namespace voxmill {

// Brings mono samples to one rate. Samples at that rate pass untouched.
class Resampler {
 public:
  // Outside these, a few bytes could claim days of audio or a filter of gigabytes.
  static constexpr int kLowestRate = 1'000;
  static constexpr int kHighestRate = 3'072'000;

  // Throws unless `rate` is one that convert() takes.
  static void check_rate(int rate);

  explicit Resampler(int target) : target_(target) {}

  // Both append to `output`. The rate may change between calls.
  void convert(std::span<const float> samples, int rate, std::vector<float>& output);
  void finish(std::vector<float>& output);

 private:
  void run(std::span<const float> samples, std::vector<float>& output);

  int target_;
  int rate_ = 0;
  ffmpeg::Owned<SwrContext> filter_;
};

}  // namespace voxmill
