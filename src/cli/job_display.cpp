#include "cli/job_display.h"

#include <chrono>
#include <condition_variable>

#include "cli/status_text.h"

namespace voxmill {

void JobDisplay::on_model_ready(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) console_.log(note);
  if (!console_.shows_status()) return;
  if (unmeasured_ != nullptr) {
    measuring_ = std::jthread([this](const std::stop_token& stop) {
      const Job& job = *unmeasured_;
      if (const auto total = measure_workload(job.inputs, job.search(), job.shard, stop)) meter_.set_total(*total);
    });
  }
  drawing_ = std::jthread([this](const std::stop_token& stop) { draw_until(stop); });
}

void JobDisplay::on_hint(std::string_view hint) { console_.log(fmt::format("hint: {}", hint)); }

void JobDisplay::on_warning(std::string_view input, const Warning& warning) {
  console_.log(fmt::format("warning: {}: {}", input, warning.message));
}

void JobDisplay::on_failure(const Error& error) { console_.log(fmt::format("error: {}", error.what())); }

void JobDisplay::draw_until(const std::stop_token& stop) {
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

}  // namespace voxmill
