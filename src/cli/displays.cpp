#include "cli/displays.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>

namespace voxmill {
namespace {

// Such as "4:05" or "1:04:05".
std::string clock_text(double seconds) {
  // A file may claim any length.
  const long whole = std::lround(std::clamp(seconds, 0.0, 1e9));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

std::string count_text(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string size_text(double bytes) {
  if (bytes >= 1e9) return fmt::format("{:.2f} GB", bytes / 1e9);
  if (bytes >= 1e6) return fmt::format("{:.1f} MB", bytes / 1e6);
  return fmt::format("{:.1f} kB", bytes / 1e3);
}

std::string step_status(const StepProgress& step, std::uint64_t first_bytes, double elapsed_seconds) {
  const auto done = static_cast<double>(step.done_bytes);
  const auto total = static_cast<double>(step.total_bytes);
  std::string text = fmt::format("{:.0f}% of {}", std::floor(100 * done / std::max(total, 1.0)), size_text(total));
  if (step.done_bytes > first_bytes && elapsed_seconds > 0) {
    const double speed = static_cast<double>(step.done_bytes - first_bytes) / elapsed_seconds;
    text += fmt::format(", {}/s, {} left", size_text(speed), clock_text((total - done) / speed));
  }
  return text;
}

std::string job_status(const JobProgress& progress, double elapsed_seconds) {
  std::string text = progress.total_inputs
                         ? fmt::format("{} of {}", progress.finished_inputs, count_text(*progress.total_inputs, "file"))
                         : count_text(progress.finished_inputs, "file");
  if (progress.done_seconds <= 0 || elapsed_seconds <= 0) return text;
  const double speed = progress.done_seconds / elapsed_seconds;
  text += fmt::format(", {} of audio, {:.1f}x real time", clock_text(progress.done_seconds), speed);
  if (progress.remaining_seconds) text += fmt::format(", {} left", clock_text(*progress.remaining_seconds / speed));
  return text;
}

std::string summary_text(const JobSummary& summary) {
  const double speed = summary.elapsed_seconds > 0 ? summary.audio_seconds / summary.elapsed_seconds : 0;
  std::string text = fmt::format("{}, {:.3f} audio hours, {:.1f}x real time", count_text(summary.done, "file"),
                                 summary.audio_seconds / 3600, speed);
  if (!summary.device.empty()) text += " on " + summary.device;
  if (const int chunks = summary.effort.fitted_chunks + summary.effort.unfitted_chunks; chunks > 0) {
    text += fmt::format("; {} of {} went to the published model", summary.effort.unfitted_chunks,
                        count_text(chunks, "chunk"));
  }
  if (summary.finished_before > 0) text += fmt::format("; {} already done", summary.finished_before);
  if (summary.stale > 0) text += fmt::format("; {} stale", summary.stale);
  if (summary.failed > 0) text += fmt::format("; {} failed", summary.failed);
  if (summary.warned > 0) {
    text += fmt::format("; {} in {}", count_text(summary.warnings, "warning"), count_text(summary.warned, "file"));
  }
  if (summary.skipped.count > 0) text += fmt::format("; {} skipped", count_text(summary.skipped.count, "other file"));
  return text;
}

void StepDisplay::operator()(const StepProgress& progress) {
  const Clock::time_point now = Clock::now();
  if (progress.step != step_) {
    step_ = progress.step;
    first_bytes_ = progress.done_bytes;
    started_ = next_draw_ = now;
    const auto bytes = static_cast<double>(progress.total_bytes);
    console_->log(bytes > 0 ? fmt::format("{} ({})", step_, size_text(bytes)) : step_);
  }
  if (progress.done_bytes >= progress.total_bytes) {
    console_->set_status("");
  } else if (now >= next_draw_) {
    next_draw_ = now + Console::kRedrawInterval;
    console_->set_status(step_status(progress, first_bytes_, std::chrono::duration<double>(now - started_).count()));
  }
}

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
