#pragma once

// What the user is told of the device.

#include <span>
#include <string>
#include <vector>

#include "runtime/engine_options.h"
#include "transcriber/model_source.h"

namespace voxmill {

struct LoadedModel;

// Throws no_device if the options ask for a device that cannot be used. It needs no model, so it can come
// first.
void require_device(const ModelOptions& options);

// "the CPU" if there are none, and otherwise such as "NVIDIA L4" or "2 x NVIDIA L4 and NVIDIA A10G".
std::string device_text(std::span<const std::string> gpus);

// A line for each thing that the user should know before the model runs with these options. The CPU has none.
std::vector<std::string> device_warnings(const LoadedModel& model, const EngineOptions& asked);

}  // namespace voxmill
