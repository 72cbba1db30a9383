#include "backends/cuda/cuda_backend.h"
#include "backends/cuda/runtime/blas_library.h"
#include "backends/cuda/runtime/resources.h"
#include "base/error.h"

namespace voxmill::cuda {
namespace {

// The first with bfloat16.
constexpr int kLeastCapability = 8;

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

Error unusable(const std::string& cause) {
  return {ErrorCode::no_device, "cannot use the device cuda: {}, or use --device cpu", cause};
}

int count_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) throw unusable("the NVIDIA driver (libcuda.so.1) is missing; install it");
  if (status == cudaErrorInsufficientDriver) {
    throw unusable(fmt::format("the NVIDIA driver is for CUDA {}, and this voxmill needs {}; upgrade it",
                               version_text(driver), toolkit_version()));
  }
  if (status == cudaSuccess || status == cudaErrorNoDevice) {
    throw unusable("the driver shows no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  throw unusable(fmt::format("the driver says \"{}\"; check nvidia-smi", cudaGetErrorString(status)));
}

Gpu describe_gpu(int number) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, number), "asking about a GPU");
  Gpu gpu{properties.name};
  const auto refuse = [&](const std::string& fault) {
    return unusable(fmt::format("GPU {} ({}) {}; hide it with CUDA_VISIBLE_DEVICES", number, gpu.name, fault));
  };
  if (properties.major < kLeastCapability) {
    throw refuse(fmt::format("has compute capability {}.{}, and voxmill needs {}.0", properties.major, properties.minor,
                             kLeastCapability));
  }
  // These fail on a GPU that is full, or that another process has to itself.
  std::size_t total = 0;
  cudaError_t status = cudaSetDevice(number);
  if (status == cudaSuccess) status = cudaMemGetInfo(&gpu.free_bytes, &total);
  if (status != cudaSuccess) throw refuse(fmt::format("cannot be opened: {}", cudaGetErrorString(status)));
  return gpu;
}

}  // namespace

std::string toolkit_version() { return version_text(CUDART_VERSION); }

std::vector<Gpu> find_gpus() {
  std::vector<Gpu> gpus(count_gpus());
  BlasLibrary::get();
  const KeptGpu kept;
  for (int number = 0; Gpu & gpu : gpus) gpu = describe_gpu(number++);
  return gpus;
}

}  // namespace voxmill::cuda
