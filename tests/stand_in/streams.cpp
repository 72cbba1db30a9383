#include "streams.h"

#include "devices.h"
#include "errors.h"
#include "handles.h"

using namespace stand_in;

void CUstream_st::finish(uint64_t count) {
  const std::lock_guard lock(mutex);
  for (; finished < count && !queue.empty(); ++finished) {
    queue.front()();
    queue.pop_front();
  }
  if (queue.empty()) staged_bytes = 0;
}

namespace stand_in {

void Work::operator()() const {
  for (const auto& allocation : touches) {
    if (allocation->freed) die("work uses memory that was freed after it was queued or captured");
  }
  run();
}

OpenStream::OpenStream(cudaStream_t handle, Need need) : stream(Handles<CUstream_st>::find(handle)) {
  if (handle == nullptr) die("the default stream is not ordered with non-blocking streams");
  if (!stream) {
    error = refuse(cudaErrorInvalidResourceHandle, "not a live stream");
  } else if (need == kCurrentDevice && stream->device != current_device()) {
    error = refuse(cudaErrorInvalidResourceHandle, "the stream's device is not the current one");
  } else {
    lock = std::unique_lock(stream->mutex);
  }
}

cudaError_t OpenStream::submit(Work work) const {
  if (error != cudaSuccess) return error;
  if (!stream->capture) {
    stream->queue.push_back(std::move(work));
    return cudaSuccess;
  }
  if (stream->capture->spoilt) return fail(cudaErrorStreamCaptureInvalidated);
  stream->capture->work.push_back(std::move(work));
  return cudaSuccess;
}

cudaError_t OpenStream::forbid_capture(const char* reason) const {
  if (error != cudaSuccess || !stream->capture) return error;
  stream->capture->spoilt = true;
  return refuse(cudaErrorStreamCaptureUnsupported, reason);
}

void finish_device(int device) {
  for (const auto& stream : Handles<CUstream_st>::all()) {
    if (stream->device == device) stream->finish();
  }
}

}  // namespace stand_in

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (device_count() <= 0) return fail(cudaErrorNoDevice);
  if (flags != cudaStreamNonBlocking) return refuse(cudaErrorInvalidValue, "only non-blocking streams are offered");
  const auto made = std::make_shared<CUstream_st>();
  made->device = current_device();
  *stream = Handles<CUstream_st>::add(made);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const OpenStream open(stream, OpenStream::kAnyDevice);
  if (open.error != cudaSuccess) return open.error;
  if (open->capture) die("destroying a stream that is being captured");
  open->finish();
  Handles<CUstream_st>::remove(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (const cudaError_t error = forbid_in_capture()) return error;
  const OpenStream open(stream, OpenStream::kAnyDevice);
  if (const cudaError_t error = open.forbid_capture("waiting for a stream that is being captured")) return error;
  tally(&Counts::synchronisations);
  tally(&Counts::spinning_waits);
  open->finish();
  return has_faulted() ? fail(cudaErrorIllegalAddress) : cudaSuccess;
}
