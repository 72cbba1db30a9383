#pragma once

#include <string>

#include "cli/console.h"
#include "jobs/eval_job.h"
#include "jobs/eval_report.h"

namespace voxmill {

struct EvalCommand {
  EvalJob job;
  bool json = false;
};

// Returns the exit status, or throws Error.
int run(const EvalCommand& command, Console& console);

// One JSON object and a newline.
std::string eval_json(const EvalReport& report);

// Tables and alignments, for people.
std::string eval_text(const EvalReport& report);

}  // namespace voxmill
