#pragma once

// AWS's libnrt, which is opened on first use. A core that stops working throws device_failed.

#include <map>
#include <memory>
#include <string>

#include "backends/neuron/options.h"
#include "base/error.h"

namespace voxmill::neuron {

inline constexpr int kInvalidStatus = 2;

// For one of libnrt's statuses. Its code is device_failed only if another core might succeed.
Error error_of_status(int status, std::string_view failure);

// Starts the runtime, which takes every visible core until the process ends. There is at least one. Throws no_device.
int visible_cores();

using Handle = std::unique_ptr<void, void (*)(void*)>;

class DeviceTensor {
 public:
  DeviceTensor(int core, std::size_t bytes);

  void write(const void* from, std::size_t bytes, std::size_t offset = 0);
  void read(void* to, std::size_t bytes) const;

 private:
  friend class LoadedNeff;

  int core_;
  std::size_t bytes_;
  Handle handle_;
};

// Tensors must outlive what they are bound to.
class LoadedNeff {
 public:
  LoadedNeff(int core, std::string_view neff, const Target& target);

  // By name, whatever order the NEFF lists them in, and leaving out inputs that the compiler dropped. Throws no_device
  // if it wants another tensor or size. Types go unchecked, since releases of the runtime number them differently.
  void bind(const std::map<std::string, DeviceTensor*>& tensors);

  void execute();

 private:
  struct Wanted {
    bool is_output;
    std::size_t bytes;
  };

  int core_;
  Handle model_, inputs_, outputs_;
  std::map<std::string, Wanted> wanted_;
};

}  // namespace voxmill::neuron
