#include "backends/cpu/key_value_cache.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/bfloat16.h"

namespace voxmill {

using kernels::kPlaneChannels;

KeyValueCache::KeyValueCache(const kernels::Kernels& kernels, const Tensor& tensor, bool is_quantized)
    : kernels_(kernels),
      heads_(tensor.heads),
      head_size_(tensor.columns / 2 / heads_),
      is_narrow_(is_quantized),
      row_bytes_(kPlaneChannels * (is_quantized ? sizeof(std::uint16_t) : sizeof(float))),
      plane_bytes_(tensor.rows * row_bytes_),
      planes_per_head_(divide_up(head_size_, kPlaneChannels)),
      planes_(Mapping::of_sparse_zeros(plane_bytes_ * planes_per_head_ * 2 * heads_)) {}

std::byte* KeyValueCache::plane(int head, int first_channel) const {
  return planes_.data() + (head * planes_per_head_ + first_channel / kPlaneChannels) * plane_bytes_;
}

kernels::PlaneRows KeyValueCache::rows_of(int head, int first_channel, const Seen& seen) const {
  return {plane(head, first_channel), is_narrow_, seen.starts, seen.runs, seen.run};
}

void KeyValueCache::write(int row, const float* keys_and_values) {
  constexpr int kWords = kPlaneChannels / 2;
  for (int head = 0; head < 2 * heads_; ++head, keys_and_values += head_size_) {
    for (int first = 0; first < head_size_; first += kPlaneChannels) {
      float channels[kPlaneChannels] = {};
      std::copy_n(keys_and_values + first, std::min(kPlaneChannels, head_size_ - first), channels);
      std::byte* to = plane(head, first) + row * row_bytes_;
      if (!is_narrow_) {
        std::memcpy(to, channels, sizeof channels);
        continue;
      }
      std::uint32_t words[kWords];
      for (int j = 0; j < kWords; ++j)
        words[j] = to_bfloat16(channels[j]) | std::uint32_t{to_bfloat16(channels[kWords + j])} << 16;
      std::memcpy(to, words, sizeof words);
    }
  }
}

void KeyValueCache::score(int head, const float* query, const Seen& seen, float* scores) const {
  const float scale = 1 / std::sqrt(static_cast<float>(head_size_));
  std::fill_n(scores, seen.runs * seen.run, 0.0F);
  for (int first = 0; first < head_size_; first += kPlaneChannels) {
    float scaled[kPlaneChannels] = {};
    for (int c = 0; c < std::min(kPlaneChannels, head_size_ - first); ++c) scaled[c] = query[first + c] * scale;
    kernels_.add_cached_scores(scaled, rows_of(head, first, seen), scores);
  }
}

void KeyValueCache::attend(int head, const float* query, const Seen& seen, float* output, float* scratch) const {
  score(head, query, seen, scratch);
  const float share = 1 / kernels_.softmax_numerators(scratch, seen.runs * seen.run);
  for (int first = 0; first < head_size_; first += kPlaneChannels) {
    float mixed[kPlaneChannels];
    kernels_.mix_cached_values(scratch, rows_of(heads_ + head, first, seen), mixed);
    for (int c = 0; c < std::min(kPlaneChannels, head_size_ - first); ++c) output[first + c] = mixed[c] * share;
  }
}

}  // namespace voxmill
