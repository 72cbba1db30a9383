#include "cli/status_text.h"

#include <algorithm>
#include <cmath>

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
  if (summary.finished_before > 0) text += fmt::format("; {} already done", summary.finished_before);
  if (summary.stale > 0) text += fmt::format("; {} stale", summary.stale);
  if (summary.failed > 0) text += fmt::format("; {} failed", summary.failed);
  if (summary.warned > 0) {
    text += fmt::format("; {} in {}", count_text(summary.warnings, "warning"), count_text(summary.warned, "file"));
  }
  if (summary.skipped.count > 0) text += fmt::format("; {} skipped", count_text(summary.skipped.count, "other file"));
  return text;
}

}  // namespace voxmill
