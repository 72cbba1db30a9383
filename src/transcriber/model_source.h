#pragma once

#include "compiler/compiled_model.h"
#include "transcriber/model_options.h"

namespace voxmill {

// Finds what the options name, fetches and compiles it into the cache if need be, and loads it. Errors name the model.
// On GPUs its batches are sized for that many replicas, or for the usual number.
LoadedModel load_model(const ModelOptions& options, const StepObserver& observer, int replicas = 0,
                       Damage damage = Damage::refuse);

struct ModelAndCheckpoint {
  LoadedModel loaded;
  std::filesystem::path checkpoint;
};

// Loads a model even if it is damaged, and finds the checkpoint that it was compiled from. `checkpoint` is a folder or
// a Hub name, or empty for the one that the options or the compiled file name.
ModelAndCheckpoint load_with_checkpoint(const ModelOptions& options, std::string checkpoint,
                                        const StepObserver& observer);

}  // namespace voxmill
