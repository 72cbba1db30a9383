#include "cli/transcribe_command.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "cli/displays.h"
#include "jobs/input_list.h"
#include "jobs/interrupts.h"
#include "jobs/output_records.h"

namespace voxmill {
namespace {

const char* way_to_go_on(const Job& job) {
  if (!job.output_folder) return "voxmill: interrupted; with -o FOLDER, running a command again resumes it\n";
  if (job.redo == Redo::all) {
    return "voxmill: interrupted; --overwrite starts from the first input again, so after a change of model or "
           "options use --redo-stale in its place\n";
  }
  return "voxmill: interrupted; finished outputs are kept, so run the same command again to resume\n";
}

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
  announce_interrupts(way_to_go_on(job));
  const JobSummary summary = run_with_display(job, console);
  for (const std::string& cause : summary.retirements) {
    console.log(fmt::format("warning: a replica stopped, and the others took its work: {}", cause));
  }
  for (const auto& [extension, kind] : summary.skipped.kinds) {
    const std::size_t more = kind.count - kind.first_names.size();
    console.log(fmt::format("hint: skipped {}{}", fmt::join(kind.first_names, ", "),
                            more > 0 ? fmt::format(" and {} more of that kind", more) : ""));
  }
  if (summary.copied > 0) {
    console.log(
        fmt::format("warning: {} may have been corrected by hand, and had to be replaced; {} has what was there",
                    count_text(summary.copied, "output"),
                    (job.output_folder.value_or("") / OutputRecords::kReplacedFolder).native()));
  }
  if (summary.stale > 0) {
    console.log(
        "hint: stale outputs are from another model, other options or no known run, and were kept; "
        "--redo-stale replaces them");
  }
  if (!summary.failure_list.empty()) {
    console.log(fmt::format("hint: {} is a manifest of the failures", summary.failure_list.native()));
  }
  if (!summary.warning_list.empty()) {
    console.log(fmt::format("hint: {} lists the recordings to review", summary.warning_list.native()));
  }
  console.log(summary_text(summary));
  return summary.failed > 0 ? 1 : 0;
}

}  // namespace voxmill
