#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <thread>

#include "base/step_progress.h"
#include "cli/console.h"
#include "jobs/job.h"

namespace voxmill {

// Such as "2 files".
std::string count_text(std::size_t count, std::string_view noun);

// Such as "2.5 GB".
std::string size_text(double bytes);

// A resumed download began at `first_bytes`, which took no time.
std::string step_status(const StepProgress& step, std::uint64_t first_bytes, double elapsed_seconds);

std::string job_status(const JobProgress& progress, double elapsed_seconds);

// The line that ends a run.
std::string summary_text(const JobSummary& summary);

// Shows downloading and compiling: a line in the log for each step, and its progress on a terminal.
class StepDisplay {
 public:
  explicit StepDisplay(Console& console) : console_(&console) {}

  void operator()(const StepProgress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  Console* console_;
  std::string step_;
  std::uint64_t first_bytes_ = 0;
  Clock::time_point started_;
  Clock::time_point next_draw_;
};

// Shows a job's messages, and its progress on a terminal.
class JobDisplay final : public JobObserver {
 public:
  // If the status line needs the size of `unmeasured`, its inputs are listed while it runs.
  JobDisplay(ProgressMeter& meter, Console& console, const Job* unmeasured = nullptr)
      : unmeasured_(unmeasured), meter_(meter), console_(console), steps_(console) {}

  void on_model_step(const StepProgress& step) override { steps_(step); }
  void on_model_ready(const std::vector<std::string>& notes) override;
  void on_hint(std::string_view hint) override;
  void print(std::string_view bytes) override { console_.print(bytes); }
  void on_warning(std::string_view input, const Warning& warning) override;
  void on_failure(const Error& error) override;

 private:
  void draw_until(const std::stop_token& stop);

  const Job* unmeasured_;
  ProgressMeter& meter_;
  Console& console_;
  StepDisplay steps_;
  std::jthread measuring_;
  std::jthread drawing_;
};

}  // namespace voxmill
