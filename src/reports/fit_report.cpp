#include "reports/fit_report.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/cores.h"
#include "reports/plots.h"

namespace voxmill {
namespace {

std::string limits_text(const fit::Limits& limits) {
  std::vector<std::string> parts;
  if (limits.change) parts.push_back(fmt::format("at most {}% of the words change", *limits.change));
  if (limits.wer_rise) parts.push_back(fmt::format("WER rises by at most {} points", *limits.wer_rise));
  parts.emplace_back("two chunks in three stay with the fit");
  return fmt::format("{}", fmt::join(parts, "; "));
}

bool is_chosen(const fit::Attempt& attempt, const fit::Report& report) {
  return report.chosen && report.chosen->work == attempt.work;
}

}  // namespace

Document document_of(const fit::Report& report, std::optional<double> price) {
  Document document("voxmill compile --fit");
  document.paragraph("Model: " + report.model);
  document.paragraph(fmt::format("Measured in int8 on {}, cores {}", cpu_name(), usable_cores()));
  document.paragraph(fmt::format("Fitted to {:.1f} minutes of speech, and checked on {:.1f} more, with {} words",
                                 report.taught_seconds / 60, report.held_out_seconds / 60, report.held_out_words));
  document.paragraph("Limits: " + limits_text(report.limits));

  Table table{{"encoder's work", "times real time", "against published", "words changed", "chunks turned away"}};
  if (report.published.wer) table[0].emplace_back("WER");
  if (price) table[0].emplace_back("audio hours per dollar");
  table[0].emplace_back();
  std::vector<Bar> bars;
  const auto add = [&](const std::string& name, const fit::Attempt& attempt, const char* verdict, int colour) {
    std::vector<std::string>& row = table.emplace_back(std::vector{
        name, fmt::format("{:.1f}", attempt.speed), fmt::format("{:.2f}x", attempt.speed / report.published.speed),
        fmt::format("{:.2f}%", attempt.change),
        attempt.chunks > 0 ? fmt::format("{} of {}", attempt.unfitted_chunks, attempt.chunks) : ""});
    const double plotted = attempt.speed / price.value_or(1);
    if (attempt.wer) row.push_back(fmt::format("{:.2f}%", *attempt.wer));
    if (price) row.push_back(fmt::format("{:.1f}", plotted));
    row.emplace_back(verdict);
    bars.push_back({name, plotted, fmt::format("{:.1f}, {:.2f}% changed", plotted, attempt.change), colour});
  };
  add("published", report.published, "", 1);
  for (const fit::Attempt& attempt : report.attempts) {
    const bool chosen = is_chosen(attempt, report);
    add(fmt::format("{:.1f}%", 100 * attempt.work), attempt,
        chosen           ? "chosen"
        : attempt.passes ? "passes"
                         : "fails",
        chosen ? 0 : 2);
  }
  document.heading("On the held-out recordings");
  document.figure(bar_plot(price ? "Audio hours per dollar" : "Times real time", bars),
                  "By the share of the encoder's work that is left. One run of each, guard included.");
  document.table(table);
  if (!price) document.paragraph("With --price, the table also has audio hours per dollar.");
  return document;
}

std::string json_of(const fit::Report& report, std::optional<double> price) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  const auto json_of_attempt = [&](const fit::Attempt& attempt) {
    return Json{{"work", attempt.work},
                {"rtfx", attempt.speed},
                {"audio_hours_per_dollar", price ? Json(attempt.speed / *price) : Json()},
                {"words_changed", attempt.change},
                {"wer", or_null(attempt.wer)},
                {"chunks", attempt.chunks},
                {"chunks_turned_away", attempt.unfitted_chunks}};
  };
  Json attempts = Json::array();
  for (const fit::Attempt& attempt : report.attempts) {
    attempts.emplace_back(json_of_attempt(attempt))["passes"] = attempt.passes;
  }
  const Json all{{"model", report.model},
                 {"cpu", cpu_name()},
                 {"cores", usable_cores()},
                 {"max_change", or_null(report.limits.change)},
                 {"max_wer_rise", or_null(report.limits.wer_rise)},
                 {"fitted_seconds", report.taught_seconds},
                 {"held_out_seconds", report.held_out_seconds},
                 {"held_out_words", report.held_out_words},
                 {"held_out", report.held_out_labels},
                 {"published", json_of_attempt(report.published)},
                 {"attempts", attempts},
                 {"chosen", report.chosen ? json_of_attempt(*report.chosen) : Json()}};
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace voxmill
