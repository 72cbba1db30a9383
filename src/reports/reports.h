#pragma once

#include <fmt/format.h>
#include <filesystem>
#include <optional>
#include <string>

#include "lab/profile/profile.h"
#include "lab/tune/tuner.h"
#include "reports/document.h"
#include "transcriber/saved_tuning.h"

namespace voxmill {

Document document_of(const Profile& profile);
std::string json_of(const Profile& profile);

// In the Trace Event format, which Perfetto and Chrome open.
std::string trace_of(const Profile& profile);

// What another machine's `tune --price --json` found.
struct OtherMachine {
  std::string hardware;  // its GPUs, or else its CPU
  std::string model;
  std::string work;
  double hours_per_dollar = 0;
};

// Throws `usage`.
OtherMachine read_other_machine(const std::filesystem::path& path);

// Rates are audio hours per dollar.
struct Prices {
  double machine_per_hour = 0;
  std::optional<double> service_per_minute;
  std::optional<OtherMachine> other;

  double rate_at(double speed) const { return speed / machine_per_hour; }
  double service_rate() const { return 1 / (60 * service_per_minute.value_or(0)); }

  // As a share of what the other way costs. It is negative if that is cheaper.
  double saving_against(double other_rate, double speed) const { return 1 - other_rate / rate_at(speed); }
};

struct TuneReport {
  Tuning tuning;
  std::string work;  // options, as they are typed
  std::optional<Prices> prices;
  std::filesystem::path saved_in;  // empty if it was not saved
};

Document document_of(const TuneReport& report);
std::string json_of(const TuneReport& report);

// Such as "replicas 2, threads 1, ...".
inline std::string settings_text(const EngineOptions& settings, bool is_on_gpu) {
  std::string text;
  for (const auto& [name, value] : settings_that_count(settings, is_on_gpu))
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, value);
  return text;
}

}  // namespace voxmill
