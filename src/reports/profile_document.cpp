#include <algorithm>

#include "lab/profile/diagnosis.h"
#include "reports/plots.h"
#include "reports/reports.h"
#include "transcriber/device_notes.h"

namespace voxmill {
namespace {

constexpr double kGiga = 1e9;
constexpr double kLeastPlottedShare = 0.005;

double bytes_of(const Cost& cost) { return cost.demand.weight_bytes + cost.demand.value_bytes; }
std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }
int colour_of(const Cost& cost) { return cost.kind != CostKind::kernel ? 2 : cost.is_quantized ? 0 : 1; }

std::string peaks_text(const Profile& profile) {
  const double scale = profile.units() / kGiga;
  const Peaks& peaks = profile.peaks;
  std::string text;
  if (peaks.narrow_operations > 0)
    text = fmt::format("{} {:.0f} GOP/s, ", narrow_name(profile), peaks.narrow_operations * scale);
  text +=
      fmt::format("float {:.0f} GOP/s, memory {:.1f} GB/s", peaks.float_operations * scale, peaks.memory_bytes * scale);
  return profile.is_on_gpu() ? text : fmt::format("{}, cache {:.0f} GB/s", text, peaks.cache_bytes * scale);
}

void add_summary(Document& document, const Profile& profile) {
  const bool is_on_gpu = profile.is_on_gpu();
  document.paragraph(fmt::format("Model: {}", profile.model.identity.label()));
  document.paragraph(
      is_on_gpu
          ? fmt::format("GPU: {}, fed by {}, cores {}", device_text(profile.model.gpus), profile.cpu, profile.cores)
          : fmt::format("CPU: {}, {}, cores {}", profile.cpu, profile.instruction_set, profile.cores));
  document.paragraph(fmt::format("Settings: {}", settings_text(profile.settings, is_on_gpu)));
  document.paragraph("Peaks: " + peaks_text(profile));
  if (profile.audio_seconds == 0) return document.paragraph(fmt::format("Time: {:.2f} s", profile.seconds));
  document.paragraph(fmt::format("Speed: {:.1f} s of audio in {:.2f} s, {:.1f} times real time", profile.audio_seconds,
                                 profile.seconds, profile.audio_seconds / profile.seconds));
  const Effort& effort = profile.effort;
  document.paragraph(
      fmt::format("Encoder: it heard {:.1f} s, which is {:.1f} s of speech, {:.1f} s of pauses, {:.1f} s of second "
                  "tries and {:.1f} s of padding",
                  effort.encoded(), effort.speech, effort.pauses, effort.retries, effort.padding));
  if (const NarrowLimit limit = narrow_limit_of(profile); limit.speed > 0) {
    document.paragraph(fmt::format(
        "{} limit: {:.1f} times real time. The run reached {} of it, and the linear layers {} of the peak",
        is_on_gpu ? "Tensor core" : "Int8", limit.speed, percent(limit.process_share), percent(limit.linear_share)));
  }
  if (is_on_gpu) {
    document.paragraph(
        "To time each node, this run replayed no graphs, and the replicas that share a GPU took turns on it. "
        "For the speed of an ordinary run, use tune.");
  }
}

void add_breakdown(Document& document, const Profile& profile) {
  Table table{{"cost", "seconds", "share", "calls", "GOP/s", "GB/s", "of roofline"}};
  std::vector<Bar> bars;
  double total = 0;
  for (const Cost& cost : profile.costs) {
    const double share = cost.seconds / profile.seconds;
    total += cost.seconds;
    if (share >= kLeastPlottedShare) bars.push_back({cost.name, share, percent(share), colour_of(cost)});
    table.push_back({cost.name, fmt::format("{:.3f}", cost.seconds), percent(share)});
    if (cost.kind != CostKind::kernel) continue;
    table.back().insert(table.back().end(), {fmt::format("{:.0f}", cost.calls),
                                             fmt::format("{:.1f}", cost.demand.operations / cost.seconds / kGiga),
                                             fmt::format("{:.1f}", bytes_of(cost) / cost.seconds / kGiga),
                                             percent(roofline_of(cost, profile).seconds() / cost.seconds)});
  }
  table.push_back({"total", fmt::format("{:.3f}", total), percent(total / profile.seconds)});
  document.heading("Breakdown");
  document.figure(bar_plot("Share of wall time", bars),
                  fmt::format("Blue is {}, orange is float, and grey is outside the kernels.",
                              profile.is_on_gpu() ? "on tensor cores" : "int8"));
  document.table(table);
}

void add_diagnoses(Document& document, const Profile& profile) {
  document.heading("Diagnosis");
  for (Diagnosis& diagnosis : diagnose(profile)) {
    std::ranges::replace(diagnosis.bound, '_', ' ');
    document.paragraph(fmt::format("- {} ({}): {}. A fix could save at most {} of the time. {}", diagnosis.cost,
                                   diagnosis.bound, diagnosis.evidence,
                                   percent(diagnosis.most_saving / profile.seconds), diagnosis.advice));
  }
}

std::string roofline_plot(const Profile& profile) {
  std::vector<Point> points;
  double left = 0.1;
  double right = 1000;
  // Not the wall time: in a short run, that may be nearly all loading and reading.
  double in_kernels = 0;
  for (const Cost& cost : profile.costs) in_kernels += cost.demand.operations > 0 ? cost.seconds : 0;
  for (const Cost& cost : profile.costs) {
    if (cost.demand.operations == 0 || cost.seconds <= kLeastPlottedShare * in_kernels) continue;
    points.push_back({cost.demand.operations / bytes_of(cost), cost.demand.operations / cost.seconds / kGiga, cost.name,
                      colour_of(cost)});
    left = std::min(left, points.back().x);
    right = std::max(right, points.back().x);
  }
  const double scale = profile.units() / kGiga;
  const double narrow = profile.peaks.narrow_operations * scale;
  const double floats = profile.peaks.float_operations * scale;
  const double memory = profile.peaks.memory_bytes * scale;
  const double cache = profile.peaks.cache_bytes * scale;
  const double top = std::max(narrow, floats);
  std::vector<Line> roofs;
  if (narrow > 0)
    roofs.push_back({{narrow / cache, narrow}, {right, narrow, fmt::format("{} peak", narrow_name(profile)), 0}});
  roofs.push_back({{floats / cache, floats}, {right, floats, "float peak", 1}});
  if (!profile.is_on_gpu()) roofs.push_back({{left, left * cache}, {top / cache, top, "cache", 3}});
  roofs.push_back({{left, left * memory}, {top / memory, top, "memory", 2}});
  return log_plot("Roofline", "operations for each byte", "GOP/s", roofs, points);
}

std::string timeline_of(const Profile& profile) {
  std::vector<Lane> lanes;
  for (const Track& track : profile.tracks) {
    Lane& lane = lanes.emplace_back(Lane{track.name});
    for (const Span& stage : track.stages) lane.blocks.push_back({std::string(stage.name), stage.start, stage.end});
  }
  return timeline_plot("Timeline", lanes, profile.seconds);
}

}  // namespace

Document document_of(const Profile& profile) {
  Document document("voxmill profile");
  add_summary(document, profile);
  document.figure(roofline_plot(profile),
                  "A kernel cannot rise above its peak, nor above the slope of the place that its bytes come from.");
  add_breakdown(document, profile);
  document.figure(timeline_of(profile), "What each thread did. Point at a block for its times.");
  add_diagnoses(document, profile);
  return document;
}

}  // namespace voxmill
