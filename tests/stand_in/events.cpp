// Events: places in a stream's queue.

#include <chrono>

#include "devices.h"
#include "errors.h"
#include "handles.h"
#include "streams.h"

namespace stand_in {

struct Recording {
  std::weak_ptr<CUstream_st> stream;
  uint64_t position = 0;
  bool captured = false;
  std::chrono::steady_clock::time_point time;
  std::atomic<bool> reached = false;
};

}  // namespace stand_in

struct CUevent_st {
  std::shared_ptr<stand_in::Recording> latest() {
    const std::lock_guard lock(mutex);
    return recording;
  }

  int device = 0;
  bool timed = false;
  bool blocks = false;
  std::mutex mutex;
  std::shared_ptr<stand_in::Recording> recording;
};

using namespace stand_in;

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  if (device_count() <= 0) return fail(cudaErrorNoDevice);
  if (flags > (cudaEventBlockingSync | cudaEventDisableTiming)) return refuse(cudaErrorInvalidValue, "unknown flags");
  const auto made = std::make_shared<CUevent_st>();
  made->device = current_device();
  made->timed = (flags & cudaEventDisableTiming) == 0;
  made->blocks = (flags & cudaEventBlockingSync) != 0;
  *event = Handles<CUevent_st>::add(made);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const OpenStream open(stream, OpenStream::kCurrentDevice);
  if (open.error != cudaSuccess) return open.error;
  const auto found = Handles<CUevent_st>::find(event);
  if (!found || found->device != open->device) {
    return refuse(cudaErrorInvalidResourceHandle, "not a live event of the stream's device");
  }
  const auto made = std::make_shared<Recording>();
  made->stream = open.stream;
  made->position = open->finished + open->queue.size() + 1;
  made->captured = open->capture != nullptr;
  const std::lock_guard lock(found->mutex);
  found->recording = made;
  return open.submit({[made] {
    made->time = std::chrono::steady_clock::now();
    made->reached = true;
  }});
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (const cudaError_t error = forbid_in_capture()) return error;
  const auto found = Handles<CUevent_st>::find(event);
  if (!found) return refuse(cudaErrorInvalidResourceHandle, "not a live event");
  tally(&Counts::synchronisations);
  if (!found->blocks) tally(&Counts::spinning_waits);
  const auto recording = found->latest();
  if (!recording) return cudaSuccess;
  if (recording->captured) return refuse(cudaErrorCapturedEvent, "waiting for a captured event");
  if (const auto stream = recording->stream.lock()) stream->finish(recording->position);
  return has_faulted() ? fail(cudaErrorIllegalAddress) : cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto first = Handles<CUevent_st>::find(start);
  const auto second = Handles<CUevent_st>::find(end);
  if (!first || !second || !first->timed || !second->timed || first->device != second->device) {
    return refuse(cudaErrorInvalidResourceHandle, "not two live, timed events of one device");
  }
  const auto from = first->latest();
  const auto to = second->latest();
  if (!from || !to) return refuse(cudaErrorInvalidResourceHandle, "timing an event that was never recorded");
  if (from->captured || to->captured) return refuse(cudaErrorCapturedEvent, "timing a captured event");
  if (!from->reached || !to->reached) return cudaErrorNotReady;
  *milliseconds = std::chrono::duration<float, std::milli>(to->time - from->time).count();
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return Handles<CUevent_st>::remove(event) ? cudaSuccess : refuse(cudaErrorInvalidResourceHandle, "not a live event");
}
