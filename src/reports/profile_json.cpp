#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "lab/profile/diagnosis.h"
#include "reports/reports.h"
#include "transcriber/saved_tuning.h"

namespace voxmill {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Cost& cost, const Profile& profile) {
  Json row{{"name", cost.name}, {"seconds", cost.seconds}, {"share", cost.seconds / profile.seconds}};
  if (cost.kind != CostKind::kernel) return row;
  row["calls"] = static_cast<std::int64_t>(cost.calls);
  row["rows_per_call"] = cost.demand.rows / cost.calls;
  row["operations_per_second"] = cost.demand.operations / cost.seconds;
  row["bytes_per_second"] = (cost.demand.weight_bytes + cost.demand.value_bytes) / cost.seconds;
  row["roofline_share"] = roofline_of(cost, profile).seconds() / cost.seconds;
  return row;
}

Json peaks_of(const Profile& profile) {
  const Peaks& peaks = profile.peaks;
  const int units = profile.units();
  Json all;
  if (peaks.narrow_operations > 0) {
    all[profile.is_on_gpu() ? "tensor_core_operations_per_second" : "int8_operations_per_second"] =
        peaks.narrow_operations * units;
  }
  all["float_operations_per_second"] = peaks.float_operations * units;
  all["memory_bytes_per_second"] = peaks.memory_bytes * units;
  if (!profile.is_on_gpu()) all["cache_bytes_per_second"] = peaks.cache_bytes * units;
  return all;
}

}  // namespace

std::string json_of(const Profile& profile) {
  Json all{{"model", profile.model.identity.label()},
           {"cpu", profile.cpu},
           {"instruction_set", profile.instruction_set},
           {"cores", profile.cores},
           {"gpus", profile.model.gpus},
           {"audio_seconds", profile.audio_seconds},
           {"speech_seconds", profile.effort.speech},
           {"encoder_seconds", profile.effort.encoded()},
           {"wall_seconds", profile.seconds},
           {"rtfx", profile.audio_seconds / profile.seconds},
           {"peaks", peaks_of(profile)},
           {"int8_limit", nullptr},
           {"tensor_core_limit", nullptr},
           {"costs", Json::array()},
           {"diagnoses", Json::array()},
           {"failures", profile.failures}};
  for (const auto& [name, value] : settings_that_count(profile.settings, profile.is_on_gpu())) {
    all["settings"][name] = value;
  }
  if (const NarrowLimit limit = narrow_limit_of(profile); limit.speed > 0) {
    all[profile.is_on_gpu() ? "tensor_core_limit" : "int8_limit"] = {
        {"rtfx", limit.speed}, {"process_share", limit.process_share}, {"linear_share", limit.linear_share}};
  }
  for (const Cost& cost : profile.costs) all["costs"].push_back(json_of(cost, profile));
  for (const Diagnosis& diagnosis : diagnose(profile)) {
    all["diagnoses"].push_back({{"cost", diagnosis.cost},
                                {"bound", diagnosis.bound},
                                {"evidence", diagnosis.evidence},
                                {"most_saving_seconds", diagnosis.most_saving},
                                {"advice", diagnosis.advice}});
  }
  return json_text(all, Escapes::all_but_ascii) + '\n';
}

// Every name in it is one of ours, and needs no escaping.
std::string trace_of(const Profile& profile) {
  std::string trace = R"({"traceEvents":[{"ph":"M","pid":1,"name":"process_name","args":{"name":"voxmill"}})";
  for (int thread = 1; const Track& track : profile.tracks) {
    trace += fmt::format(R"(,{{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":"{}"}}}})", thread,
                         track.name);
    const auto add = [&](const Span& span, const char* kind, const std::string& arguments) {
      // Whole microseconds, so that rounding cannot make neighbours overlap.
      const auto start = static_cast<std::int64_t>(span.start * 1e6);
      trace += fmt::format(
          ",\n"
          R"({{"ph":"X","pid":1,"tid":{},"cat":"{}","name":"{}","ts":{},"dur":{}{}}})",
          thread, kind, span.name, start, static_cast<std::int64_t>(span.end * 1e6) - start, arguments);
    };
    for (const Span& stage : track.stages) add(stage, "stage", "");
    for (const Span& node : track.nodes) add(node, "node", fmt::format(R"(,"args":{{"rows":{}}})", node.rows));
    ++thread;
  }
  return trace + "]}\n";
}

}  // namespace voxmill
