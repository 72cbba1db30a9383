#include "base/json_text.h"
#include "models/settings.h"
#include "reports/tune_report.h"

namespace voxmill {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;
constexpr const char* kRate = "audio_hours_per_dollar";
constexpr const char* kVerdicts[] = {"kept", "no_gain", "within_noise", "changes_output", "out_of_time"};

Json json_of(const EngineOptions& settings) {
  Json values;
  for (const auto& [name, value] : named_values(settings)) values[name] = value;
  return values;
}

Json json_of(const Candidate& candidate, const TuneReport& report) {
  const bool is_good = candidate.result && !candidate.result->changes_output;
  const char* status = !is_good ? (candidate.result ? "changes_output" : "not_tried")
                                : (candidate.is_filled ? "measured" : "not_filled");
  return {{"setting", candidate.setting},
          {"value", candidate.value},
          {"status", status},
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
           {"sample_seconds", tuning.sample_seconds},
           {"verdict", kVerdicts[static_cast<int>(sweep.verdict)]},
           {"settings", json_of(sweep.best())},
           {"rtfx", sweep.best_speed()},
           {"default_settings", json_of(sweep.defaults)},
           {"default_rtfx", sweep.default_speed()},
           {"noise", sweep.noise()},
           {"saved_in", report.saved_in.empty() ? Json() : Json(report.saved_in.string())}};
  for (const char* key : {"price_per_hour", kRate, "hosted_service", "other_machine"}) all[key] = nullptr;
  if (report.prices) add_prices(all, *report.prices, sweep.best_speed());
  for (const Candidate& candidate : sweep.candidates) all["candidates"].push_back(json_of(candidate, report));
  return all.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
}

OtherMachine read_other_machine(const std::filesystem::path& path) {
  try {
    const nlohmann::json content = read_model_json(path);
    const Settings result(content, "it");
    if (!result.has(kRate) || content[kRate].is_null()) throw Error(ErrorCode::usage, "it has no {}", kRate);
    result.integer("format_version", 1, kFormatVersion);
    return {result.text("cpu"), result.text("model"), result.text("options"), result.number(kRate, 1e-12, 1e18)};
  } catch (const Error& error) {
    throw Error(ErrorCode::usage, "cannot compare with {}: {}; give the output of voxmill tune --price USD --json",
                path.string(), error.what());
  }
}

}  // namespace voxmill
