#pragma once

#include <cstddef>

#include "base/mapping.h"
#include "graph/program.h"
#include "kernels/kernels.h"

namespace voxmill {

// A cache tensor in the planes that the kernels read. A row takes memory only once it is written.
class KeyValueCache {
 public:
  // The rows that one query sees: see op::CacheView.
  struct Seen {
    const void* starts;
    int runs;
    int run;
  };

  KeyValueCache(const kernels::Kernels& kernels, const Tensor& tensor, bool is_quantized);

  void write(int row, const float* keys_and_values);

  // `query` and `output` are the head's own channels. `scores` has room for each seen row; `scratch` for 16 more.
  void score(int head, const float* query, const Seen& seen, float* scores) const;
  void attend(int head, const float* query, const Seen& seen, float* output, float* scratch) const;

 private:
  // The values' heads are numbered after the keys'.
  std::byte* plane(int head, int first_channel) const;
  kernels::PlaneRows rows_of(int head, int first_channel, const Seen& seen) const;

  const kernels::Kernels& kernels_;
  int heads_;
  int head_size_;
  bool is_narrow_;
  std::size_t row_bytes_;
  std::size_t plane_bytes_;
  std::size_t planes_per_head_;
  Mapping planes_;
};

}  // namespace voxmill
