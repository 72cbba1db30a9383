#pragma once

#include <functional>
#include <map>
#include <vector>

#include "backends/cuda/runtime/resources.h"
#include "backends/cuda/runtime/switches.h"

namespace voxmill::cuda {

// Turns work that comes again into a CUDA graph, which costs one launch instead of hundreds.
class Replayer {
 public:
  explicit Replayer(cudaStream_t stream) : stream_(stream) {}

  // `queue_work` must queue the same work whenever the key is the same. The first time it is only called: a shape that
  // comes once is not worth a capture, and kernels are loaded and chosen then.
  void queue(const std::vector<int>& key, const std::function<void()>& queue_work);

 private:
  using Replay = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

  struct Entry {
    Replay replay;
    std::size_t last_use = 0;
    int failures = 0;
  };

  // Null if memory is short, or if another user of the GPU in this process spoilt the capture.
  Replay capture(const std::function<void()>& queue_work) const;
  void forget_oldest();

  cudaStream_t stream_;
  bool is_on_ = uses_graphs();
  std::map<std::vector<int>, Entry> entries_;
  std::size_t uses_ = 0;
};

}  // namespace voxmill::cuda
