// Streams. Work runs as late as CUDA allows, on the thread that waits for it, so that a missing wait shows.
#pragma once

#include <cuda_runtime.h>

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "allocations.h"

namespace stand_in {

struct Work {
  void operator()() const;

  std::function<void()> run;
  std::vector<std::shared_ptr<const Allocation>> touches;  // must still be live when it runs
};

}  // namespace stand_in

struct CUgraph_st {
  int device = 0;
  std::vector<stand_in::Work> work;
  std::atomic<bool> spoilt = false;
};

struct CUstream_st {
  // Runs the first `count` pieces of work that were ever queued.
  void finish(uint64_t count = UINT64_MAX);

  int device = 0;
  std::recursive_mutex mutex;  // for all below, and held while work runs
  std::deque<stand_in::Work> queue;
  uint64_t finished = 0;
  size_t staged_bytes = 0;
  std::shared_ptr<CUgraph_st> capture;
};

namespace stand_in {

// A live stream, locked, or else an error.
struct OpenStream {
  enum Need { kAnyDevice, kCurrentDevice };
  OpenStream(cudaStream_t handle, Need need);
  CUstream_st* operator->() const { return stream.get(); }

  // Queues the work, or adds it to the capture.
  cudaError_t submit(Work work) const;
  // An error if the stream is being captured, which spoils the capture.
  cudaError_t forbid_capture(const char* reason) const;

  std::shared_ptr<CUstream_st> stream;
  std::unique_lock<std::recursive_mutex> lock;
  cudaError_t error = cudaSuccess;
};

void finish_device(int device);
// An error if this thread has begun a capture, which spoils the capture.
cudaError_t forbid_in_capture();

}  // namespace stand_in
