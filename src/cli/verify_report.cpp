#include "cli/verify_report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "jobs/printable.h"
#include "lab/layer_meter.h"
#include "transcriber/device_notes.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

using Json = nlohmann::ordered_json;

std::string cell_of(const std::optional<Closeness>& score) {
  if (!score) return "- ";
  if (score->decibels >= Difference::kMostDecibels) return "exact ";
  return fmt::format("{:.1f}{}", score->decibels, score->passed() ? ' ' : '!');
}

std::string layer_table(const VerifyReport& report) {
  std::size_t width = 0;
  for (const LayerCheck& layer : report.result.layers) width = std::max(width, layer.name.size());
  const auto line = [&](std::string_view name, const std::string& accumulated, const std::string& alone,
                        const std::string& against) {
    std::string text = fmt::format("{:{}} {:>13} {:>8} {:>9}", name, width, accumulated, alone, against);
    return text.erase(text.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text = "Signal over error in dB; more is better, and ! marks one past its tolerance.\n";
  text += line("layer", "accumulated ", "alone ", report.has_dump ? "against " : "");
  for (const LayerCheck& layer : report.result.layers) {
    text += line(layer.name, cell_of(layer.accumulated), cell_of(layer.alone),
                 report.has_dump ? cell_of(layer.against) : "");
  }
  return text;
}

std::string worst_layers(const VerifyReport& report) {
  std::string text;
  const auto add = [&](const char* measure, const auto& score_of) {
    const LayerCheck* worst = nullptr;
    Closeness least;
    for (const LayerCheck& layer : report.result.layers) {
      const std::optional<Closeness> score = score_of(layer);
      if (!score || (worst != nullptr && score->decibels >= least.decibels)) continue;
      worst = &layer;
      least = *score;
    }
    if (worst == nullptr) return;
    text +=
        fmt::format("Worst {}: {:.1f} dB at {} (needs {:.0f})\n", measure, least.decibels, worst->name, least.least);
  };
  add("accumulated", [](const LayerCheck& layer) { return layer.accumulated; });
  add("alone", [](const LayerCheck& layer) { return layer.alone; });
  add("against the dump", [](const LayerCheck& layer) { return layer.against; });
  return text;
}

std::string dump_coverage(const std::vector<LayerCheck>& layers) {
  constexpr int kMostNamed = 8;
  int missing = 0;
  std::string names;
  for (const LayerCheck& layer : layers) {
    if (!layer.against && ++missing <= kMostNamed) names += (missing > 1 ? ", " : "; not compared: ") + layer.name;
  }
  return fmt::format("The dump has {} of {} layers{}{}\n", std::ssize(layers) - missing, layers.size(), names,
                     missing > kMostNamed ? " and the others marked -" : "");
}

std::string token_lines(const Verification& result) {
  if (!result.device || (result.device->tokens.empty() && result.reference.tokens.empty())) return "";
  const std::vector<int>& expected = result.reference.tokens;
  const std::vector<int>& found = result.device->tokens;
  if (found == expected) return fmt::format("Tokens: the same {} as the reference's\n", expected.size());
  return fmt::format("Tokens: the first {} of the reference's {} are the same\n  reference: {}\n  device:    {}\n",
                     std::ranges::mismatch(expected, found).in1 - expected.begin(), expected.size(),
                     printable(text_of(result.reference.words)), printable(text_of(result.device->words)));
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

Json json_of(const std::optional<Closeness>& score) {
  return score ? Json{{"db", rounded(score->decibels)}, {"tolerance", score->least}} : Json();
}

Json json_of(const Recognized& recognized) {
  return {{"tokens", recognized.tokens}, {"text", text_of(recognized.words)}};
}

}  // namespace

std::string table_of(const VerifyReport& report) {
  const Verification& result = report.result;
  std::string text = layer_table(report);
  text += fmt::format("\nModel: {} on {} ({})\n", printable(report.model), printable(device_text(report.gpus)),
                      report.gpus.empty() ? report.instruction_set : report.device);
  if (report.excerpt.samples.empty()) {
    text += fmt::format("Input: {} (at most its first chunk is used)\n", printable(report.input));
  } else {
    text += fmt::format("Input: {}, from {:.1f} to {:.1f} s (at most the first 30 s of speech are used)\n",
                        printable(report.input), report.excerpt.start, report.excerpt.end);
  }
  text += worst_layers(report);
  if (report.has_dump) text += dump_coverage(result.layers);
  text += token_lines(result);
  for (const BatchCheck& batch : result.batches) {
    text += fmt::format("Batch size {}: {} of {} excerpts are the same as at size 1\n", batch.size,
                        batch.excerpts - batch.differing, batch.excerpts);
  }
  const auto differs = [](const BatchCheck& batch) { return batch.differing > 0; };
  if (!report.gpus.empty() && std::ranges::any_of(result.batches, differs)) {
    text += "This device's sums depend on the shape of a batch, so these differences are no failure\n";
  }
  for (const std::string& failure : result.failures) text += fmt::format("FAILED: {}\n", printable(failure));
  return result.failures.empty() ? text + "PASSED\n" : text;
}

std::string json_of(const VerifyReport& report) {
  const Verification& result = report.result;
  Json layers = Json::array();
  for (const LayerCheck& layer : result.layers) {
    layers.push_back({{"name", layer.name},
                      {"accumulated", json_of(layer.accumulated)},
                      {"alone", json_of(layer.alone)},
                      {"against", json_of(layer.against)}});
  }
  Json batches = Json::array();
  for (const BatchCheck& batch : result.batches) {
    batches.push_back({{"size", batch.size}, {"excerpts", batch.excerpts}, {"differing", batch.differing}});
  }
  const LayerCheck* failed = result.first_failed_layer();
  const Json all{{"passed", result.failures.empty()},
                 {"failures", result.failures},
                 {"first_failed_layer", failed != nullptr ? Json(failed->name) : Json()},
                 {"audio_filepath", report.input},
                 {"start", rounded(report.excerpt.start)},
                 {"end", rounded(report.excerpt.end)},
                 {"model", report.model},
                 {"instruction_set", report.instruction_set},
                 {"gpus", report.gpus},
                 {"reference", json_of(result.reference)},
                 {"device", result.device ? json_of(*result.device) : Json()},
                 {"batches", batches},
                 {"layers", layers}};
  return json_text(all, Escapes::all_but_ascii) + '\n';
}

}  // namespace voxmill
