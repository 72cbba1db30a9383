#include "jobs/progress_meter.h"

#include <algorithm>

#include "jobs/input_list.h"
#include "jobs/manifest.h"

namespace voxmill {

Workload Workload::of(const Input& input) {
  if (input.error) return {.inputs = 1};
  if (input.stated_seconds) return {.inputs = 1, .seconds = *input.stated_seconds};
  return {.inputs = 1, .bytes = static_cast<double>(input.file_bytes)};
}

Workload& Workload::operator+=(const Workload& other) {
  inputs += other.inputs;
  seconds += other.seconds;
  bytes += other.bytes;
  return *this;
}

std::optional<Workload> measure_workload(const std::vector<std::string>& arguments, const FolderSearch& search,
                                         const Shard& shard, const std::stop_token& stop) {
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    if (is_manifest_name(argument) && std::filesystem::is_other(argument, ignored)) return std::nullopt;
  }
  Workload total;
  visit_inputs(arguments, search, [&](const Input& input) {
    if (shard.holds(input)) total += Workload::of(input);
    return !stop.stop_requested();
  });
  if (stop.stop_requested()) return std::nullopt;
  return total;
}

void ProgressMeter::set_total(const Workload& total) {
  const std::lock_guard lock(mutex_);
  total_ = total;
}

void ProgressMeter::update(std::size_t key, const Workload& size, const InputProgress& progress) {
  const std::lock_guard lock(mutex_);
  active_[key] = {size, progress};
}

void ProgressMeter::finish(std::size_t key, const Workload& size, const Outcome& outcome) {
  const std::lock_guard lock(mutex_);
  active_.erase(key);
  finished_ += size;
  if (const auto* transcript = std::get_if<Transcript>(&outcome)) {
    finished_seconds_ += transcript->duration;
    if (size.bytes > 0) measured_ += {.seconds = transcript->duration, .bytes = size.bytes};
  }
}

void ProgressMeter::skip(const Workload& size) {
  const std::lock_guard lock(mutex_);
  finished_ += size;
}

JobProgress ProgressMeter::read() const {
  const std::lock_guard lock(mutex_);
  JobProgress progress{.finished_inputs = finished_.inputs, .done_seconds = finished_seconds_};
  for (const auto& [key, active] : active_) progress.done_seconds += active.progress.done_seconds;
  if (total_) {
    progress.total_inputs = total_->inputs;
    progress.remaining_seconds = remaining_seconds(*total_);
  }
  return progress;
}

std::optional<double> ProgressMeter::seconds_per_byte() const {
  Workload measured = measured_;
  for (const auto& [key, active] : active_) {
    if (active.size.bytes > 0 && active.progress.expected_seconds) {
      measured += {.seconds = *active.progress.expected_seconds, .bytes = active.size.bytes};
    }
  }
  if (measured.bytes == 0) return std::nullopt;
  return measured.seconds / measured.bytes;
}

std::optional<double> ProgressMeter::remaining_seconds(const Workload& total) const {
  double seconds = total.seconds - finished_.seconds;
  double bytes = total.bytes - finished_.bytes;
  for (const auto& [key, active] : active_) {
    // An open file knows its length better than its size or its manifest does.
    if (active.progress.expected_seconds) {
      seconds += *active.progress.expected_seconds - active.size.seconds;
      bytes -= active.size.bytes;
    } else if (active.size.seconds == 0 && active.size.bytes == 0) {
      return std::nullopt;
    }
    seconds -= active.progress.done_seconds;
  }
  // URLs with no stated duration have no size at all.
  if (total.seconds == 0 && total.bytes == 0 && total.inputs > finished_.inputs + active_.size()) return std::nullopt;
  if (bytes > 0) {
    const std::optional<double> rate = seconds_per_byte();
    if (!rate) return std::nullopt;
    seconds += bytes * *rate;
  }
  return std::max(seconds, 0.0);
}

}  // namespace voxmill
