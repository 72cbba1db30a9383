#pragma once

// The table of devices. Each is a folder beside this file, and nothing else names one.

#include <span>

#include "backends/device.h"

namespace voxmill {

// The CPU comes first.
std::span<const Device* const> all_devices();

inline const Device& host_device() { return *all_devices().front(); }

// For a small network that has no compiled file. It runs in float32.
std::unique_ptr<Backend> load_on_host(const Program& program);

// Null if there is none. "auto" is the CPU, until another has given the CPU's words on its real hardware.
const Device* device_named(std::string_view name);

inline constexpr const char* kDevicesHelp =
    "auto (default: the CPU) or cpu; cuda for NVIDIA GPUs and\nneuron for AWS Trainium, both untested";
inline constexpr const char* kDeviceVariablesHelp =
    R"(  CUDA_VISIBLE_DEVICES        The GPUs that --device cuda uses (default: all)
  NEURON_RT_VISIBLE_CORES     The cores that --device neuron uses (default: all))";
inline constexpr const char* kChipsHelp = "inf2, trn1, trn1n, trn2 (default) or trn3";
inline constexpr const char* kLogicalCoresHelp =
    "Cores in each logical core, from trn2 on\n(default: NEURON_LOGICAL_NC_CONFIG, or 2)";

}  // namespace voxmill
