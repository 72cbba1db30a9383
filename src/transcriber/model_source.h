#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "backends/devices.h"
#include "base/step_progress.h"
#include "compiler/compiled_model.h"

namespace voxmill {

inline constexpr const char* kDefaultModel = "nvidia/parakeet-tdt-0.6b-v3";

inline constexpr const char* kDefaultNameModel = "dslim/bert-base-NER";

// As the user typed them. They are checked when the model is opened.
struct ModelOptions {
  std::string model = kDefaultModel;  // Hub NAME[@REVISION], checkpoint folder, .nemo file or compiled file
  std::string device = "auto";
  std::string precision = "auto";
  CompileOptions compile;
  std::string speaker_model;  // a folder or a compiled file; empty for the default
  std::string name_model;     // as `model`; empty for the default
};

// Fetches and compiles a model into the cache, as its first use would. Returns NAME@REVISION:PRECISION.
std::string prepare_model(const ModelOptions& options, const StepObserver& observer);

// Compiles a model into one file that needs nothing else. Returns NAME@REVISION:PRECISION.
std::string compile_model(const ModelOptions& options, const std::filesystem::path& output,
                          const StepObserver& observer, const FittedForm* form = nullptr);

// The folder that would be compiled. It throws what compile_model would for these options and that output.
std::filesystem::path checkpoint_to_compile(const ModelOptions& options, const std::filesystem::path& output,
                                            const StepObserver& observer);

// Stops before the device's own compiler, and writes its inputs into a folder.
void emit_model(const ModelOptions& options, const std::filesystem::path& folder, const StepObserver& observer);

// The instruction set that the CPU kernels use. Throws if VOXMILL_ISA names none.
std::string instruction_set_in_use();

// Finds what the options name, fetches and compiles it into the cache if need be, and loads it. Errors name the model.
// On GPUs it takes the memory for what is wanted.
LoadedModel load_model(const ModelOptions& options, const StepObserver& observer, Replication wanted = {},
                       Damage damage = Damage::refuse);

// The speaker model, on the CPU. Beside a compiled file, which promises that no connection is opened, it is not
// fetched.
LoadedModel load_speaker_model(const ModelOptions& options, const StepObserver& observer, const std::stop_token& stop);

// The same for the token classifier of redaction.
LoadedModel load_name_model(const ModelOptions& options, const StepObserver& observer);

struct ModelAndCheckpoint {
  LoadedModel loaded;
  std::filesystem::path checkpoint;
};

// Loads a model even if it is damaged, and finds the checkpoint that it was compiled from. `checkpoint` is a folder or
// a Hub name, or empty for the one that the options or the compiled file name.
ModelAndCheckpoint load_with_checkpoint(const ModelOptions& options, std::string checkpoint,
                                        const StepObserver& observer);

}  // namespace voxmill
