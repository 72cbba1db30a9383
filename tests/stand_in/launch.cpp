// Checks a launch and queues it.

#include "blocks.h"
#include "devices.h"
#include "errors.h"
#include "streams.h"

namespace stand_in {
namespace {

bool within(dim3 size, dim3 limit) {
  return size.x > 0 && size.y > 0 && size.z > 0 && size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

}  // namespace

cudaError_t launch(const cudaLaunchConfig_t* config, std::function<void()> thread,
                   const std::vector<const void*>& pointers) {
  const dim3 grid = config->gridDim;
  const dim3 block = config->blockDim;
  if (!within(grid, {INT32_MAX, 65535, 65535}) || !within(block, {1024, 1024, 64}) ||
      block.x * block.y * block.z > 1024) {
    return refuse(cudaErrorInvalidConfiguration, "a grid or block is empty or too large");
  }
  if (config->dynamicSmemBytes != 0 || config->numAttrs != 0) {
    return refuse(cudaErrorInvalidValue, "dynamic shared memory and launch attributes are not offered");
  }
  if (device_major() < 8) return fail(cudaErrorNoKernelImageForDevice);
  const OpenStream open(config->stream, OpenStream::kCurrentDevice);
  if (open.error != cudaSuccess) return open.error;
  Work work{[grid, block, body = std::move(thread)] {
    run_grid(grid, block, body);
    tally(&Counts::kernels_run);
  }};
  for (const void* pointer : pointers) {
    if (pointer == nullptr) continue;
    const auto found = allocation_at(pointer);
    if (!found || (found->device != open->device && found->device != Allocation::kPinned)) {
      die("a kernel is given a pointer to memory that its device cannot reach");
    }
    work.touches.push_back(found);
  }
  return open.submit(std::move(work));
}

}  // namespace stand_in
