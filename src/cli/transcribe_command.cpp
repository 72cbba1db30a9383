#include "cli/transcribe_command.h"

#include <unistd.h>

#include <algorithm>

#include "cli/job_display.h"
#include "cli/status_text.h"
#include "jobs/input_list.h"

namespace voxmill {
namespace {

JobSummary run_with_display(const Job& job, Console& console) {
  ProgressMeter meter;
  JobDisplay display(meter, console, &job);
  return run_job(job, display, meter);
}

}  // namespace

int run(const Job& job, Console& console) {
  if (std::count(job.inputs.begin(), job.inputs.end(), kStandardInputArgument) > 0 && ::isatty(STDIN_FILENO) != 0) {
    throw Error(ErrorCode::usage, "standard input is a terminal; pipe a recording in, or name a file");
  }
  const JobSummary summary = run_with_display(job, console);
  console.log(summary_text(summary));
  return summary.failed > 0 ? 1 : 0;
}

}  // namespace voxmill
