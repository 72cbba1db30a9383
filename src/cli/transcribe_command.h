#pragma once

#include "cli/console.h"
#include "jobs/job.h"

namespace voxmill {

// Returns the exit status, or throws Error.
int run(const Job& job, Console& console);

}  // namespace voxmill
