#pragma once

#include "runtime/compiled_model.h"
#include "transcriber/model_options.h"

namespace voxmill {

// Finds what the options name, fetches and compiles it into the cache if need be, and loads it. Errors name the model.
LoadedModel load_model(const ModelOptions& options, const StepObserver& observer);

}  // namespace voxmill
