#pragma once

#include <filesystem>
#include <string>

#include "backends/devices.h"
#include "base/step_progress.h"

namespace voxmill {

inline constexpr const char* kDefaultModel = "nvidia/parakeet-tdt-0.6b-v3";

// As the user typed them. They are checked when the model is opened.
struct ModelOptions {
  std::string model = kDefaultModel;  // Hub NAME[@REVISION], checkpoint folder or compiled file
  std::string device = "auto";
  std::string precision = "auto";
  CompileOptions compile;
};

// Fetches and compiles a model into the cache, as its first use would. Returns NAME@REVISION:PRECISION.
std::string prepare_model(const ModelOptions& options, const StepObserver& observer);

// Compiles a model into one file that needs nothing else. Returns NAME@REVISION:PRECISION.
std::string compile_model(const ModelOptions& options, const std::filesystem::path& output,
                          const StepObserver& observer);

// Stops before the device's own compiler, and writes its inputs into a folder.
void emit_model(const ModelOptions& options, const std::filesystem::path& folder, const StepObserver& observer);

// The instruction set that the CPU kernels use. Throws if VOXMILL_ISA names none.
std::string instruction_set_in_use();

}  // namespace voxmill
