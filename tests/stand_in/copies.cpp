// Copies and fills.

#include <cstring>

#include "devices.h"
#include "errors.h"
#include "streams.h"

namespace stand_in {
namespace {

// The driver too has only so much room for pageable data, and waits when it is full.
constexpr size_t kStagingBytes = size_t{64} << 20;

struct Copy {
  size_t reach(size_t pitch) const { return (height - 1) * pitch + width; }

  void operator()() const {
    for (size_t row = 0; row < height; ++row) std::memcpy(to + row * to_pitch, from + row * from_pitch, width);
    if (kind == cudaMemcpyHostToDevice) tally(&Counts::bytes_to_device, width * height);
    if (kind == cudaMemcpyDeviceToHost) tally(&Counts::bytes_to_host, width * height);
  }

  bool overlaps() const {
    // Both run upwards, so step whichever row ends first.
    for (size_t i = 0, j = 0; i < height && j < height;) {
      const uintptr_t written = address_of(to) + i * to_pitch;
      const uintptr_t read = address_of(from) + j * from_pitch;
      if (written < read + width && read < written + width) return true;
      ++(written < read ? i : j);
    }
    return false;
  }

  void stage() {
    staged = std::make_shared<std::vector<char>>();
    staged->reserve(width * height);
    for (size_t row = 0; row < height; ++row) {
      staged->insert(staged->end(), from + row * from_pitch, from + row * from_pitch + width);
    }
    from = staged->data();
    from_pitch = width;
  }

  char* to;
  size_t to_pitch;
  const char* from;
  size_t from_pitch, width, height;
  cudaMemcpyKind kind;
  std::shared_ptr<std::vector<char>> staged;
};

// Whether the bytes lie in the memory of `device`, or for Allocation::kPinned in any memory of the host.
bool claim_side(Work& work, const void* pointer, size_t bytes, int device) {
  const auto found = allocation_at(pointer);
  if (!found) return device == Allocation::kPinned && pointer != nullptr;
  work.touches.push_back(found);
  return found->device == device && found->holds(pointer, bytes);
}

cudaError_t submit_copy(Copy copy, cudaStream_t stream) {
  const OpenStream open(stream, OpenStream::kCurrentDevice);
  if (open.error != cudaSuccess) return open.error;
  const bool upload = copy.kind == cudaMemcpyHostToDevice;
  const bool download = copy.kind == cudaMemcpyDeviceToHost;
  if (!upload && !download && copy.kind != cudaMemcpyDeviceToDevice) return fail(cudaErrorInvalidMemcpyDirection);
  if (copy.width == 0 || copy.height == 0) return cudaSuccess;
  Work work;
  if (!claim_side(work, copy.to, copy.reach(copy.to_pitch), download ? Allocation::kPinned : open->device) ||
      !claim_side(work, copy.from, copy.reach(copy.from_pitch), upload ? Allocation::kPinned : open->device)) {
    return refuse(cudaErrorInvalidValue, "a copy does not lie inside live allocations of the right kind");
  }
  if (copy.overlaps()) die("a copy's source and destination overlap");
  if (work.touches.size() < 2) {
    if (const cudaError_t error = open.forbid_capture("capturing a copy of pageable memory")) return error;
    if (upload) {
      if (open->staged_bytes > kStagingBytes) open->finish();
      open->staged_bytes += copy.width * copy.height;
      copy.stage();
    }
  }
  work.run = std::move(copy);
  return open.submit(std::move(work));
}

}  // namespace
}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return submit_copy({static_cast<char*>(to), bytes, static_cast<const char*>(from), bytes, bytes, 1, kind}, stream);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  if (width > to_pitch || width > from_pitch || to_pitch > INT32_MAX || from_pitch > INT32_MAX) {
    return refuse(cudaErrorInvalidPitchValue, "a pitch is less than the width, or too large");
  }
  return submit_copy(
      {static_cast<char*>(to), to_pitch, static_cast<const char*>(from), from_pitch, width, height, kind}, stream);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  const OpenStream open(stream, OpenStream::kCurrentDevice);
  if (open.error != cudaSuccess || bytes == 0) return open.error;
  Work work{[=] { fill_memory(static_cast<char*>(to), value, bytes); }};
  if (!claim_side(work, to, bytes, open->device)) {
    return refuse(cudaErrorInvalidValue, "a fill does not lie inside a live allocation of this device");
  }
  return open.submit(std::move(work));
}
