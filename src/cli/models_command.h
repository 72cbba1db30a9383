#pragma once

#include "base/step_progress.h"
#include "transcriber/model_source.h"

namespace voxmill {

struct ModelsCommand {
  enum class Action { list, pull, remove };
  Action action = Action::list;
  ModelOptions model;
};

// Returns the exit status, or throws Error.
int run(const ModelsCommand& command, const StepObserver& observer);

}  // namespace voxmill
