#pragma once

#include <span>
#include <vector>

#include "backends/cuda/kernels/kernels.h"
#include "backends/cuda/runtime/resources.h"
#include "graph/program.h"

namespace voxmill::cuda {

// The lengths of each space's sequences, on the host and on the GPU.
class RowSpaces {
 public:
  static constexpr int kMostSequences = 1024;

  RowSpaces(const Program& program, cudaStream_t stream);

  void set_lengths(Space space, std::span<const int> lengths, Uploader& uploader);

  int rows(Space space) const { return spaces_[space.id].rows; }
  int longest(Space space) const { return spaces_[space.id].longest; }

  // Its sizes are those of the bucket. Beyond 64 rows, a bucket has at most an eighth more than it is given.
  Launch launch(Space space) const;

 private:
  struct Counts {
    int sequences = 0;
    int rows = 0;
    int longest = 0;
  };

  std::byte* table_of(Space space) const;

  const Program& program_;
  cudaStream_t stream_;
  DeviceMemory tables_;
  std::vector<Counts> spaces_;
  std::vector<int> table_;
};

}  // namespace voxmill::cuda
