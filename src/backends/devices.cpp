#include "backends/devices.h"

#include <array>

#include "backends/cpu/cpu_backend.h"
#include "backends/cuda/cuda_backend.h"
#include "backends/neuron/neuron_backend.h"

namespace voxmill {

std::span<const Device* const> all_devices() {
  static const std::array kDevices{&CpuDevice::usual(), &cuda::device(), &neuron::device()};
  return kDevices;
}

std::unique_ptr<Backend> load_on_host(const Program& program) {
  return make_cpu_backend(program, PackedWeights(program), chosen_kernels());
}

const Device* device_named(std::string_view name) {
  for (const Device* device : all_devices()) {
    if (name == device->name || name == "auto") return device;
  }
  return nullptr;
}

}  // namespace voxmill
