#include "backends/cuda/runtime/blas_library.h"

#include <dlfcn.h>

#include "base/error.h"

namespace voxmill::cuda {
namespace {

Error missing_blas() {
  return {ErrorCode::no_device,
          "cannot use the device cuda: cuBLASLt is missing ({}); install NVIDIA's cuBLAS, or add its folder to "
          "LD_LIBRARY_PATH",
          dlerror()};
}

}  // namespace

BlasLibrary::BlasLibrary() : library_(dlopen(VOXMILL_CUBLASLT, RTLD_NOW | RTLD_LOCAL)) {}

void* BlasLibrary::find(const char* name) const {
  void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
  if (function == nullptr) throw missing_blas();
  return function;
}

const BlasLibrary& BlasLibrary::get() {
  static const BlasLibrary library;
  return library;
}

void BlasLibrary::check(cublasStatus_t status, const char* action) const {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) {
    throw Error(ErrorCode::no_device, "out of GPU memory while {}; use a smaller batch size, or free some", action);
  }
  throw Error(ErrorCode::device_failed, "cuBLASLt failed while {}: {}", action, GetStatusString(status));
}

}  // namespace voxmill::cuda
