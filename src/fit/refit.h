#pragma once

#include <vector>

#include "compiler/compiled_model.h"
#include "fit/survey.h"

namespace voxmill::fit {

// Solves for the weights of an encoder of these widths, and sets its guard by the survey's unseen speech.
FittedForm refit(const Survey& survey, const std::vector<int>& widths, const Progress& progress);

}  // namespace voxmill::fit
