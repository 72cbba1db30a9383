#pragma once

// A compiled model is one safetensors file: packed weights, and in its metadata all else that the model needs.
// Failures throw bad_model, and leave naming the model to the caller.

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "backends/devices.h"
#include "base/checkpoint.h"
#include "base/error.h"
#include "models/fit.h"

namespace voxmill {

// A fitted file has its own, so that a release that cannot run the fit refuses it.
inline constexpr int kCompiledFormatVersion = 1;
inline constexpr int kFittedFormatVersion = 2;

struct ModelIdentity {
  std::string name;
  std::string revision;
  Precision precision = Precision::int8;
  const Device* device = &host_device();
  std::string fit;  // twelve hexadecimal digits, or none

  // NAME@REVISION, and +fit.FIT if there is one.
  std::string versioned_name() const;

  // That, and :PRECISION.
  std::string label() const;
};

// What fitting adds to a checkpoint.
struct FittedForm {
  Fit fit;
  ComputedTensors tensors;
  std::string id;  // see ModelIdentity
};

struct LoadedModel {
  ModelIdentity identity;
  std::shared_ptr<const Network> network;
  std::shared_ptr<const Backend> backend;
  bool is_intact = true;  // false only if damage was tolerated
  Capacity capacity;
  int wanted_chunks = 0;          // the usual batch of a GPU with memory to spare
  std::vector<std::string> gpus;  // what the device found; none on the CPU

  int gpu_count() const { return static_cast<int>(gpus.size()); }

  // None on the CPU, where the cores decide.
  int usual_replicas() const { return gpu_count() * identity.device->replicas_per_unit; }
};

// A bad_model error gains the model's name. Any other stays as it is.
Error naming_model(const Error& error, std::string_view model);

void compile_checkpoint(const std::filesystem::path& folder, const ModelIdentity& identity,
                        const std::filesystem::path& output, const StepObserver& observer,
                        const CompileOptions& options = {}, const FittedForm* form = nullptr);

// Builds a checkpoint's network, whose weights stay readable while the result lives. So must the form, if there is one.
NetworkMaker open_checkpoint(const std::filesystem::path& folder, const Device& device,
                             const FittedForm* form = nullptr);

// What to do about a wrong checksum. Only a search for the damaged layer has a use for such a file.
enum class Damage { refuse, tolerate };

// Maps the weights, and checks the header, the sizes and the checksum. It must have been compiled for `device`.
// On GPUs it uploads them, and takes memory for the batches that are wanted, or for as large ones as it can.
LoadedModel load_compiled(const std::filesystem::path& path, const Device& device = host_device(),
                          Damage damage = Damage::refuse, Replication wanted = {});

}  // namespace voxmill
