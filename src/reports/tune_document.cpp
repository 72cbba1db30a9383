#include <algorithm>

#include "reports/plots.h"
#include "reports/reports.h"
#include "transcriber/device_notes.h"

namespace voxmill {
namespace {

const char* verdict_text(Verdict verdict) {
  switch (verdict) {
    case Verdict::kept:
      return "The best candidates together beat the defaults in every round.";
    case Verdict::no_gain:
      return "No candidate was faster, so the defaults stay.";
    case Verdict::within_noise:
      return "The best candidates' gain was within the noise, so the defaults stay.";
    case Verdict::changes_output:
      return "The best candidates together changed the output, so the defaults stay.";
    case Verdict::out_of_time:
      break;
  }
  return "No time was left to try every candidate and confirm a gain, so the defaults stay. Give a larger --budget.";
}

// Null if it has a speed.
const char* why_unmeasured(const Candidate& candidate) {
  if (!candidate.result) return "not tried: out of time";
  if (candidate.result->is_out_of_memory) return "rejected: out of GPU memory";
  return candidate.result->changes_output ? "rejected: it changed the output" : nullptr;
}

bool gave_other_words(const Candidate& candidate) {
  return why_unmeasured(candidate) == nullptr && candidate.result->changes_words;
}

void add_candidates(Document& document, const TuneReport& report, const char* title, bool are_batches) {
  const Sweep& sweep = report.tuning.sweep;
  const bool is_priced = report.prices.has_value();
  Table table{{"setting", "RTFx", "against defaults", ""}};
  if (is_priced) table[0].insert(table[0].begin() + 3, "audio hours per dollar");
  std::vector<Bar> bars;
  for (const Candidate& candidate : sweep.candidates) {
    if ((candidate.setting == "batch_size") != are_batches) continue;
    std::vector<std::string>& row = table.emplace_back(table[0].size());
    row[0] = fmt::format("{} {}", candidate.setting, candidate.value);
    if (candidate.setting == "threads") row[0] += fmt::format(", replicas {}", report.tuning.cores / candidate.value);
    if (const char* reason = why_unmeasured(candidate)) {
      row.back() = reason;
      continue;
    }
    const double speed = candidate.result->speed;
    const double plotted = is_priced ? report.prices->rate_at(speed) : speed;
    row[1] = fmt::format("{:.1f}", speed);
    row[2] = fmt::format("{:+.1f}%", 100 * (speed / sweep.default_speed() - 1));
    if (is_priced) row[3] = fmt::format("{:.1f}", plotted);
    if (!candidate.is_filled) row.back() = "not filled";
    if (gave_other_words(candidate)) row.back() += row.back().empty() ? "other words" : ", other words";
    bars.push_back({row[0], plotted, fmt::format("{:.1f}", plotted), candidate.is_filled ? 0 : 2});
  }
  document.heading(title);
  document.figure(bar_plot(is_priced ? "Audio hours per dollar" : "Times real time", bars),
                  "One run of the sample for each, and the median of several for the defaults.");
  document.table(table);
}

void add_prices(Document& document, const Prices& prices, const Tuning& tuning) {
  const double speed = tuning.sweep.best_speed();
  Table table{{"where", "audio hours per dollar", "dollars per audio hour", "our saving"}};
  std::vector<Bar> bars;
  const auto add = [&](const std::string& name, double rate) {
    table.push_back({name, fmt::format("{:.1f}", rate), fmt::format("{:.3g}", 1 / rate),
                     bars.empty() ? "" : fmt::format("{:.1f}%", 100 * prices.saving_against(rate, speed))});
    bars.push_back({name, rate, table.back()[1], bars.empty() ? 0 : 2});
  };
  add("this machine", prices.rate_at(speed));
  if (prices.other) add("the other machine", prices.other->hours_per_dollar);
  if (prices.service_per_minute) add("the hosted service", prices.service_rate());
  document.heading("Cost");
  const std::string priced = tuning.gpus.empty() ? fmt::format("the {} cores in use", tuning.cores)
                                                 : "the machine with " + device_text(tuning.gpus);
  document.paragraph(fmt::format("At ${} an hour for {}, always busy.", prices.machine_per_hour, priced));
  if (prices.other)
    document.paragraph(fmt::format("The other machine: {}, with {}", prices.other->hardware, prices.other->model));
  document.figure(bar_plot("Audio hours per dollar, at the best settings", bars), "More is cheaper.");
  document.table(table);
}

}  // namespace

Document document_of(const TuneReport& report) {
  const Tuning& tuning = report.tuning;
  const Sweep& sweep = tuning.sweep;
  const bool is_on_gpu = !tuning.gpus.empty();
  Document document("voxmill tune");
  document.paragraph(fmt::format("Model: {}", tuning.model));
  document.paragraph(
      is_on_gpu ? fmt::format("GPU: {}, fed by {}, cores {}", device_text(tuning.gpus), tuning.cpu, tuning.cores)
                : fmt::format("CPU: {}, {}, cores {}", tuning.cpu, tuning.instruction_set, tuning.cores));
  document.paragraph(fmt::format("Sample: {:.0f} s of audio, chunks {}", tuning.sample_seconds, tuning.sample_chunks));
  const std::size_t runs = sweep.default_speeds.size();
  const std::string range = fmt::format("over a range of {:.1f}% in {} runs", 100 * sweep.noise(), runs);
  document.paragraph(
      fmt::format("Defaults: {:.1f} times real time, {}", sweep.default_speed(), runs > 1 ? range : "in one run"));
  add_candidates(document, report, "Batch sizes", true);
  if (!std::ranges::all_of(sweep.candidates, &Candidate::is_filled)) {
    document.paragraph(
        "A size that is not filled is more than the sample has for each replica. A larger --budget fills it.");
  }
  add_candidates(document, report, is_on_gpu ? "Replicas" : "Threads and kernel variants", false);
  if (std::ranges::any_of(sweep.candidates, gave_other_words)) {
    document.paragraph(
        "Some runs gave other words than the first. A GPU's sums depend on what shares a batch, so that rejects no "
        "setting. Use eval to see whether it matters.");
  }
  document.heading("Result");
  document.paragraph(verdict_text(sweep.verdict));
  document.paragraph(
      fmt::format("{:.1f} times real time with {}", sweep.best_speed(), settings_text(sweep.best(), is_on_gpu)));
  if (!report.saved_in.empty()) document.paragraph(fmt::format("Saved in {}", report.saved_in.string()));
  if (report.prices) add_prices(document, *report.prices, tuning);
  return document;
}

}  // namespace voxmill
