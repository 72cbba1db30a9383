// Captures, and the graphs that they make.

#include <algorithm>
#include <utility>

#include "devices.h"
#include "errors.h"
#include "handles.h"
#include "streams.h"

struct CUgraphExec_st {
  std::shared_ptr<const CUgraph_st> graph;
  bool has_run = false;
};

namespace stand_in {
namespace {

// The captures that this thread has begun. A plain array, as static objects free memory after a thread's have gone.
constexpr int kMostCaptures = 8;
thread_local CUgraph_st* own_captures[kMostCaptures];

CUgraph_st** own_slot(const CUgraph_st* capture) {
  CUgraph_st** slot = std::find(own_captures, own_captures + kMostCaptures, capture);
  return slot == own_captures + kMostCaptures ? nullptr : slot;
}

}  // namespace

cudaError_t forbid_in_capture() {
  cudaError_t error = cudaSuccess;
  for (CUgraph_st* capture : own_captures) {
    if (capture == nullptr) continue;
    capture->spoilt = true;
    error = refuse(cudaErrorStreamCaptureUnsupported, "allocating, freeing or waiting during a capture");
  }
  return error;
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  const OpenStream open(stream, OpenStream::kCurrentDevice);
  if (open.error != cudaSuccess) return open.error;
  if (mode != cudaStreamCaptureModeThreadLocal) return refuse(cudaErrorInvalidValue, "unknown mode of capture");
  if (open->capture) return refuse(cudaErrorIllegalState, "the stream is already being captured");
  CUgraph_st** slot = own_slot(nullptr);
  if (slot == nullptr) die("too many captures at once");
  open->capture = std::make_shared<CUgraph_st>();
  open->capture->device = open->device;
  *slot = open->capture.get();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const OpenStream open(stream, OpenStream::kAnyDevice);
  if (open.error != cudaSuccess) return open.error;
  if (!open->capture) return refuse(cudaErrorIllegalState, "the stream is not being captured");
  CUgraph_st** slot = own_slot(open->capture.get());
  if (slot == nullptr) return refuse(cudaErrorStreamCaptureWrongThread, "another thread began the capture");
  *slot = nullptr;
  const auto made = std::exchange(open->capture, nullptr);
  *graph = made->spoilt ? nullptr : Handles<CUgraph_st>::add(made);
  return made->spoilt ? fail(cudaErrorStreamCaptureInvalidated) : cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  const auto found = Handles<CUgraph_st>::find(graph);
  if (!found || flags != 0) return refuse(cudaErrorInvalidValue, "not a live graph, or unknown flags");
  *exec = Handles<CUgraphExec_st>::add(std::make_shared<CUgraphExec_st>(CUgraphExec_st{found}));
  tally(&Counts::graphs_instantiated);
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  const OpenStream open(stream, OpenStream::kCurrentDevice);
  if (const cudaError_t error = open.forbid_capture("launching a graph during a capture")) return error;
  const auto found = Handles<CUgraphExec_st>::find(exec);
  if (!found || found->graph->device != open->device) {
    return refuse(cudaErrorInvalidValue, "not a live graph of this device");
  }
  tally(&Counts::graphs_launched);
  if (std::exchange(found->has_run, true) && setting("STAND_IN_STALE_REPLAYS", 0) == 1) return cudaSuccess;
  return open.submit({[graph = found->graph] {
    for (const Work& work : graph->work) work();
  }});
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return Handles<CUgraph_st>::remove(graph) ? cudaSuccess : refuse(cudaErrorInvalidValue, "not a live graph");
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  return Handles<CUgraphExec_st>::remove(exec) ? cudaSuccess : refuse(cudaErrorInvalidValue, "not a live graph");
}
