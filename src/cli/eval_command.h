#pragma once

#include "cli/console.h"
#include "jobs/eval_job.h"

namespace voxmill {

struct EvalCommand {
  EvalJob job;
  bool json = false;
};

// Returns the exit status, or throws Error.
int run(const EvalCommand& command, Console& console);

}  // namespace voxmill
