#include "base/mapping.h"

#include <sys/mman.h>

#include <new>

namespace voxmill {

Mapping::Mapping(std::size_t bytes, int protection, int flags, int descriptor, int advice) {
  if (bytes == 0) return;
  void* address = ::mmap(nullptr, bytes, protection, flags, descriptor, 0);
  if (address == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<std::byte*>(address);
  size_ = bytes;
  // Only advice. Huge pages spare the kernels many misses of the address cache, but are committed whole.
  ::madvise(address, bytes, advice);
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Mapping::~Mapping() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

Mapping Mapping::of_file(int descriptor, std::size_t bytes) {
  return {bytes, PROT_READ, MAP_PRIVATE, descriptor, MADV_HUGEPAGE};
}

Mapping Mapping::of_zeros(std::size_t bytes) {
  return {bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, MADV_HUGEPAGE};
}

Mapping Mapping::of_sparse_zeros(std::size_t bytes) {
  return {bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, MADV_NOHUGEPAGE};
}

}  // namespace voxmill
