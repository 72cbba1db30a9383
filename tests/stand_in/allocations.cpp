#include "allocations.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "devices.h"
#include "errors.h"
#include "streams.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

namespace stand_in {
namespace {

constexpr size_t kGranule = size_t{64} << 10;  // a whole number of pages on every machine
constexpr size_t kGuardBytes = size_t{1} << 20;
constexpr size_t kPatternBytes = size_t{4} << 20;
constexpr char kUnwritten = static_cast<char>(0xFF);

struct Heap {
  std::mutex mutex;
  std::map<uintptr_t, std::shared_ptr<Allocation>> by_mapping;
  std::map<int, size_t> used;
};

Heap& heap() {
  static auto* const kept = new Heap;
  return *kept;
}

size_t round_up(size_t size, size_t step) { return (size + step - 1) / step * step; }

// Private mappings of this file read as NaN, and cost memory only where they are written.
int pattern_file() {
  static const int file = [] {
    const int made = memfd_create("stand-in", MFD_CLOEXEC);
    const std::vector<char> pattern(kPatternBytes, kUnwritten);
    if (write(made, pattern.data(), kPatternBytes) != static_cast<ssize_t>(kPatternBytes)) die("cannot make a file");
    return made;
  }();
  return file;
}

// The end lies as near the guard as CUDA's alignment of 256 bytes allows.
bool map_allocation(Allocation& made) {
  const size_t usable = round_up(made.bytes, kGranule);
  made.mapped = usable + 2 * kGuardBytes;
  void* mapping = mmap(nullptr, made.mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return false;
  made.mapping = static_cast<char*>(mapping);
  char* first = made.mapping + kGuardBytes;
  for (size_t at = 0; at < usable; at += kPatternBytes) {
    if (mmap(first + at, std::min(kPatternBytes, usable - at), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, pattern_file(), 0) == MAP_FAILED) {
      munmap(mapping, made.mapped);
      return false;
    }
  }
  made.start = first + usable - round_up(made.bytes, 256);
  ASAN_POISON_MEMORY_REGION(first, made.start - first);
  ASAN_POISON_MEMORY_REGION(made.start + made.bytes, round_up(made.bytes, 256) - made.bytes);
  return true;
}

void check_margin(const char* from, const char* to) {
  ASAN_UNPOISON_MEMORY_REGION(from, to - from);
  if (std::count(from, to, kUnwritten) != to - from) die("something wrote outside an allocation");
}

cudaError_t allocate(void** pointer, size_t bytes, int device) {
  if (device_count() <= 0) return fail(cudaErrorNoDevice);
  if (const cudaError_t error = forbid_in_capture()) return error;
  if (pointer == nullptr) return refuse(cudaErrorInvalidValue, "nowhere to put the pointer");
  *pointer = nullptr;
  if (bytes == 0) return cudaSuccess;
  const std::lock_guard lock(heap().mutex);
  const size_t limit = device == Allocation::kPinned ? size_t{1} << 40 : device_bytes();
  if (bytes > limit || heap().used[device] > limit - bytes) return fail(cudaErrorMemoryAllocation);
  const auto made = std::make_shared<Allocation>();
  made->device = device;
  made->bytes = bytes;
  if (!map_allocation(*made)) return fail(cudaErrorMemoryAllocation);
  heap().used[device] += bytes;
  heap().by_mapping[address_of(made->mapping)] = made;
  *pointer = made->start;
  return cudaSuccess;
}

cudaError_t release(void* pointer, bool pinned) {
  if (const cudaError_t error = forbid_in_capture()) return error;
  if (pointer == nullptr) return cudaSuccess;
  const auto found = allocation_at(pointer);
  if (!found || found->start != pointer || (found->device == Allocation::kPinned) != pinned) {
    return refuse(cudaErrorInvalidValue, "freeing what is not a live allocation of that kind");
  }
  finish_device(pinned ? current_device() : found->device);
  check_margin(found->mapping + kGuardBytes, found->start);
  check_margin(found->start + found->bytes, found->mapping + found->mapped - kGuardBytes);
  const std::lock_guard lock(heap().mutex);
  heap().by_mapping.at(address_of(found->mapping))->freed = true;
  heap().by_mapping.erase(address_of(found->mapping));
  heap().used[found->device] -= found->bytes;
  munmap(found->mapping, found->mapped);
  return cudaSuccess;
}

}  // namespace

std::shared_ptr<const Allocation> allocation_at(const void* pointer) {
  const std::lock_guard lock(heap().mutex);
  auto found = heap().by_mapping.upper_bound(address_of(pointer));
  if (found == heap().by_mapping.begin()) return nullptr;
  --found;
  return address_of(pointer) - found->first < found->second->mapped ? found->second : nullptr;
}

void fill_memory(char* to, int value, size_t bytes) {
  if (value != 0 || bytes < 4 * kPatternBytes) {
    std::memset(to, value, bytes);
    return;
  }
  const size_t head = round_up(address_of(to), kGranule) - address_of(to);
  const size_t middle = (bytes - head) / kGranule * kGranule;
  std::memset(to, 0, head);
  std::memset(to + head + middle, 0, bytes - head - middle);
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE;
  if (mmap(to + head, middle, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) die("cannot map zeros");
}

size_t bytes_in_use(int device) {
  const std::lock_guard lock(heap().mutex);
  return heap().used[device];
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  if (device_count() <= 0) return fail(cudaErrorNoDevice);
  *total = device_bytes();
  *available = *total - std::min(*total, bytes_in_use(current_device()));
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes, current_device()); }
cudaError_t cudaFree(void* pointer) { return release(pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return release(pointer, true); }

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  if (flags != cudaHostAllocDefault) return refuse(cudaErrorInvalidValue, "unknown flags for pinned memory");
  return allocate(pointer, bytes, Allocation::kPinned);
}
