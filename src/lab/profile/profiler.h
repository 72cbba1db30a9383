#pragma once

#include "lab/profile/profile.h"
#include "lab/trial.h"

namespace voxmill {

// Measures the peaks, and then one run from the loading of the model to the last transcript.
Profile take_profile(const std::function<LoadedModel()>& load, const EngineOptions& options,
                     std::vector<TrialInput> inputs);

}  // namespace voxmill
