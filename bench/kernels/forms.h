#pragma once

// Several ways to do the same work, at the default model's shapes, on one thread.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/mapping.h"

namespace voxmill::bench {

inline constexpr int kMostClips = 128;

// A clip is 10 s.
inline constexpr int kFrames = 1000;
inline constexpr int kBins = 128;
inline constexpr int kChannels = 256;
inline constexpr int kRows = 125;
inline constexpr int kSize = 1024;
inline constexpr int kWide = 4096;
inline constexpr int kTaps = 9;

// Successive passes take turns among copies of the weights, so that they come from memory, as a model's do.
inline constexpr int kWeightCopies = 8;

// Aligned and on huge pages, for every form alike.
class Buffer {
 public:
  explicit Buffer(std::size_t floats) : mapping_(Mapping::of_zeros(floats * sizeof(float))) {}

  float* at(std::ptrdiff_t row = 0, std::ptrdiff_t stride = 0) const {
    return reinterpret_cast<float*>(mapping_.data()) + row * stride;
  }

 private:
  Mapping mapping_;
};

// Matrices have a row for each output, and taps a row for each place.
struct Operands {
  Buffer input{std::size_t{kMostClips} * kRows * kSize};  // rows of kSize, or frames of kBins
  Buffer output{std::size_t{kMostClips} * kRows * kWide};
  std::vector<float> widen, narrow, taps, bias;
  std::vector<float> image_taps[3], mixes[2];  // every layer of the subsampling takes its bias from `bias`
};

struct Form {
  std::string name;
  std::function<void(int clips)> run;  // from the input to the output
  std::size_t scratch_bytes = 0;       // if it is of interest
};

// input + narrow(silu(widen(input))) / 2, with int8 weights, and each row rounded to 8 bits by a scale of its own.
Form own_feed_forward(const Operands& operands, int clips_in_pass, bool prefetches);
Form onednn_feed_forward(const Operands& operands, int clips_in_pass);

// widen(input), four clips at a time, from rows that are rounded already.
Form own_product(const Operands& operands);
Form onednn_product(const Operands& operands);

// silu(bias + the taps over each clip)
Form own_depthwise(const Operands& operands);
Form depthwise_as_product(const Operands& operands);
Form onednn_depthwise(const Operands& operands);

// See op::Subsample.
Form own_subsampling(const Operands& operands);
Form im2col_subsampling(const Operands& operands);
Form onednn_subsampling(const Operands& operands);

std::string onednn_version();

}  // namespace voxmill::bench
