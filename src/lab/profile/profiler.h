#pragma once

#include "lab/profile/profile.h"
#include "lab/trial.h"

namespace voxmill {

// Measures one run from the loading of the model to the last transcript, and the peaks of its device.
Profile take_profile(const Device& device, const std::function<LoadedModel()>& load, const EngineOptions& options,
                     std::vector<TrialInput> inputs);

}  // namespace voxmill
