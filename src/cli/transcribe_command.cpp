#include "cli/transcribe_command.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <thread>
#include <utility>

#include "cli/status_text.h"
#include "cli/step_display.h"
#include "jobs/input_list.h"

namespace voxmill {
namespace {

class JobDisplay final : public JobObserver {
 public:
  JobDisplay(const Job& job, ProgressMeter& meter, Console& console)
      : job_(job), meter_(meter), console_(console), steps_(console) {}

  void on_model_step(const StepProgress& step) override { steps_(step); }

  void on_model_ready() override {
    if (!console_.shows_status()) return;
    measuring_ = std::jthread([this](const std::stop_token& stop) {
      if (const auto total = measure_workload(job_.inputs, job_.output_folder, stop)) meter_.set_total(*total);
    });
    drawing_ = std::jthread([this](const std::stop_token& stop) { draw_until(stop); });
  }

  void print(std::string_view bytes) override { console_.print(bytes); }

  void on_warning(std::string_view input, const Warning& warning) override {
    if (warning.code != "channels_differ") {
      console_.log(fmt::format("warning: {}: {}", input, warning.message));
    } else if (!std::exchange(hinted_at_channels_, true)) {
      console_.log(fmt::format("hint: {}: {}", input, warning.message));
    }
  }

  void on_failure(const Error& error) override { console_.log(fmt::format("error: {}", error.what())); }

 private:
  void draw_until(const std::stop_token& stop) {
    const auto started = std::chrono::steady_clock::now();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleep;
    do {
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
      console_.set_status(job_status(meter_.read(), elapsed.count()));
    } while (!sleep.wait_for(lock, stop, Console::kRedrawInterval, [&] { return stop.stop_requested(); }));
    console_.set_status("");
  }

  const Job& job_;
  ProgressMeter& meter_;
  Console& console_;
  StepDisplay steps_;
  bool hinted_at_channels_ = false;
  std::jthread measuring_;
  std::jthread drawing_;
};

JobSummary run_with_display(const Job& job, Console& console) {
  ProgressMeter meter;
  JobDisplay display(job, meter, console);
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
