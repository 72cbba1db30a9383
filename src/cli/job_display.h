#pragma once

#include <thread>

#include "cli/console.h"
#include "cli/step_display.h"
#include "jobs/job.h"

namespace voxmill {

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
