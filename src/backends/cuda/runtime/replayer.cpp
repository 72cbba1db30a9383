#include "backends/cuda/runtime/replayer.h"

#include <algorithm>

namespace voxmill::cuda {
namespace {

constexpr std::size_t kMostReplays = 256;
constexpr int kMostFailures = 2;

}  // namespace

void Replayer::queue(const std::vector<int>& key, const std::function<void()>& queue_work) {
  if (!is_on_) return queue_work();
  const auto known = entries_.find(key);
  if (known == entries_.end()) {
    queue_work();
    entries_[key].last_use = ++uses_;
    if (entries_.size() > kMostReplays) forget_oldest();
    return;
  }
  Entry& entry = known->second;
  entry.last_use = ++uses_;
  if (!entry.replay && entry.failures < kMostFailures && !(entry.replay = capture(queue_work))) {
    ++entry.failures;
    ++failed_captures;
  }
  if (!entry.replay) return queue_work();
  check(cudaGraphLaunch(entry.replay.get(), stream_), "launching a graph");
}

void Replayer::forget_oldest() {
  const auto oldest = std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.last_use; });
  if (oldest->second.replay) wait_for(stream_);
  entries_.erase(oldest);
}

Replayer::Replay Replayer::capture(const std::function<void()>& queue_work) const {
  // In this mode the other replicas' threads may go on waiting for their own streams.
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "starting a capture");
  bool is_whole = true;
  try {
    queue_work();
  } catch (const std::exception&) {
    is_whole = false;  // a fault of the work's own comes again when it is queued plainly
  }
  cudaGraph_t graph = nullptr;
  is_whole = cudaStreamEndCapture(stream_, &graph) == cudaSuccess && is_whole;
  const Owned<cudaGraph_t, cudaGraphDestroy> recording(graph);
  cudaGraphExec_t replay = nullptr;
  if (is_whole && cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess) return Replay(replay);
  cudaGetLastError();
  return nullptr;
}

}  // namespace voxmill::cuda
