#include "cli/eval_command.h"

#include "cli/displays.h"

namespace voxmill {
namespace {

EvalOutcome run_with_display(const EvalJob& job, Console& console) {
  ProgressMeter meter;
  JobDisplay display(meter, console);
  return run_eval(job, display, meter);
}

// These show on standard error too, since a script may read nothing but "wer".
void warn_of_gaps(const EvalReport& report, Console& console) {
  if (report.unscored > 0) {
    console.log(fmt::format(R"(warning: {} without "text" not scored)", count_text(report.unscored, "row")));
  }
  if (report.comparison && !report.comparison->missing.empty()) {
    console.log(fmt::format("warning: the hypotheses lack {}", count_text(report.comparison->missing.size(), "row")));
  }
}

bool passes_gate(const std::optional<double>& wer, double max_wer, Console& console) {
  if (wer && *wer <= max_wer) return true;
  console.log(wer ? fmt::format("error: the WER is {:.3f}%, over the --max-wer of {}%", *wer, max_wer)
                  : "error: the references have no words, so --max-wer has no WER to check");
  return false;
}

}  // namespace

int run(const EvalCommand& command, Console& console) {
  const auto [report, summary] = run_with_display(command.job, console);
  console.print(command.json ? eval_json(report) : eval_text(report));
  warn_of_gaps(report, console);
  console.log(summary_text(summary));
  const std::optional<double>& max_wer = command.job.max_wer;
  const bool passes = !max_wer || passes_gate(report.accuracy.overall.rate.value, *max_wer, console);
  const bool is_whole = report.failed.empty() && (!report.comparison || report.comparison->unreadable == 0);
  return passes && is_whole ? 0 : 1;
}

}  // namespace voxmill
