#include "backends/cuda/runtime/replayer.h"

#include <algorithm>

namespace voxmill::cuda {
namespace {

constexpr std::size_t kMostReplays = 256;

}  // namespace

void Replayer::queue(const std::vector<int>& key, const std::function<void()>& queue_work) {
  const auto [place, is_new] = entries_.try_emplace(key);
  Entry& entry = place->second;
  entry.last_use = ++uses_;
  if (entries_.size() > kMostReplays) forget_oldest();
  if (is_new) return queue_work();
  if (!entry.replay) entry.replay = capture(queue_work);
  check(cudaGraphLaunch(entry.replay.get(), stream_), "launching a graph");
}

void Replayer::forget_oldest() {
  const auto oldest = std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.last_use; });
  if (oldest->second.replay) wait_for(stream_);
  entries_.erase(oldest);
}

Replayer::Replay Replayer::capture(const std::function<void()>& queue_work) const {
  using Recording = Owned<cudaGraph_t, cudaGraphDestroy>;
  // In this mode the other replicas' threads may go on waiting for their own streams.
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "starting a capture");
  cudaGraph_t graph = nullptr;
  try {
    queue_work();
  } catch (...) {
    cudaStreamEndCapture(stream_, &graph);
    const Recording dropped(graph);
    throw;
  }
  check(cudaStreamEndCapture(stream_, &graph), "ending a capture");
  const Recording recording(graph);
  cudaGraphExec_t replay = nullptr;
  check(cudaGraphInstantiate(&replay, graph, 0), "preparing a graph");
  return Replay(replay);
}

}  // namespace voxmill::cuda
