#include "base/json_text.h"
#include "models/settings.h"
#include "reports/reports.h"
#include "transcriber/device_notes.h"
#include "transcriber/saved_tuning.h"

namespace voxmill {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;
constexpr const char* kRate = "audio_hours_per_dollar";
constexpr const char* kVerdicts[] = {"kept", "no_gain", "within_noise", "changes_output", "out_of_time"};

Json json_of(const EngineOptions& settings, const Tuning& tuning) {
  Json values;
  for (const auto& [name, value] : settings_that_count(settings, !tuning.gpus.empty())) values[name] = value;
  return values;
}

const char* status_of(const Candidate& candidate) {
  if (!candidate.result) return "not_tried";
  if (candidate.result->is_out_of_memory) return "out_of_memory";
  if (candidate.result->changes_output) return "changes_output";
  return candidate.is_filled ? "measured" : "not_filled";
}

Json json_of(const Candidate& candidate, const TuneReport& report) {
  const bool is_good = candidate.result && !candidate.result->changes_output && !candidate.result->is_out_of_memory;
  return {{"setting", candidate.setting},
          {"value", candidate.value},
          {"status", status_of(candidate)},
          {"changes_words", candidate.result && candidate.result->changes_words},
          {"rtfx", is_good ? Json(candidate.result->speed) : Json()},
          {kRate, is_good && report.prices ? Json(report.prices->rate_at(candidate.result->speed)) : Json()}};
}

void add_prices(Json& all, const Prices& prices, double speed) {
  const auto comparison = [&](double rate) {
    return Json{{kRate, rate}, {"saving", prices.saving_against(rate, speed)}};
  };
  all["price_per_hour"] = prices.machine_per_hour;
  all[kRate] = prices.rate_at(speed);
  if (prices.service_per_minute) all["hosted_service"] = comparison(prices.service_rate());
  if (prices.other) all["other_machine"] = comparison(prices.other->hours_per_dollar);
}

// Older reports have no "gpus".
std::string hardware_in(const nlohmann::json& content) {
  std::vector<std::string> gpus;
  for (const nlohmann::json& name : content.value("gpus", nlohmann::json::array())) {
    if (name.is_string()) gpus.push_back(name);
  }
  return gpus.empty() ? Settings(content, "it").text("cpu") : device_text(gpus);
}

}  // namespace

std::string json_of(const TuneReport& report) {
  const Tuning& tuning = report.tuning;
  const Sweep& sweep = tuning.sweep;
  Json all{{"format_version", kFormatVersion},
           {"model", tuning.model},
           {"options", report.work},
           {"cpu", tuning.cpu},
           {"instruction_set", tuning.instruction_set},
           {"cores", tuning.cores},
           {"gpus", tuning.gpus},
           {"sample_seconds", tuning.sample_seconds},
           {"verdict", kVerdicts[static_cast<int>(sweep.verdict)]},
           {"settings", json_of(sweep.best(), tuning)},
           {"rtfx", sweep.best_speed()},
           {"default_settings", json_of(sweep.defaults, tuning)},
           {"default_rtfx", sweep.default_speed()},
           {"noise", sweep.noise()},
           {"saved_in", report.saved_in.empty() ? Json() : Json(report.saved_in.string())}};
  for (const char* key : {"price_per_hour", kRate, "hosted_service", "other_machine"}) all[key] = nullptr;
  if (report.prices) add_prices(all, *report.prices, sweep.best_speed());
  for (const Candidate& candidate : sweep.candidates) all["candidates"].push_back(json_of(candidate, report));
  return json_text(all, Escapes::all_but_ascii) + '\n';
}

OtherMachine read_other_machine(const std::filesystem::path& path) {
  try {
    const nlohmann::json content = read_model_json(path);
    const Settings result(content, "it");
    if (!result.has(kRate) || content[kRate].is_null()) throw Error(ErrorCode::usage, "it has no {}", kRate);
    result.integer("format_version", 1, kFormatVersion);
    return {hardware_in(content), result.text("model"), result.text("options"), result.number(kRate, 1e-12, 1e18)};
  } catch (const Error& error) {
    throw Error(ErrorCode::usage, "cannot compare with {}: {}; give the output of voxmill tune --price USD --json",
                path.string(), error.what());
  }
}

}  // namespace voxmill
