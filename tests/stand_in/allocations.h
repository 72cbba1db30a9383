// Device memory and pinned host memory.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace stand_in {

inline uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

struct Allocation {
  static constexpr int kPinned = -1;

  bool holds(const void* from, size_t length) const {
    const size_t offset = address_of(from) - address_of(start);
    return offset <= bytes && length <= bytes - offset;
  }

  int device = kPinned;
  char* start = nullptr;
  size_t bytes = 0;
  char* mapping = nullptr;  // with a guard on either side
  size_t mapped = 0;
  std::atomic<bool> freed = false;
};

// The live allocation in which, or in whose guards, the pointer lies. Null for ordinary host memory.
std::shared_ptr<const Allocation> allocation_at(const void* pointer);
// As memset, but many zeros take no resident memory.
void fill_memory(char* to, int value, size_t bytes);

}  // namespace stand_in
