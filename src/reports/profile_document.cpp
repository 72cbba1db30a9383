#include <algorithm>

#include "lab/profile/diagnosis.h"
#include "reports/plots.h"
#include "reports/profile_report.h"
#include "reports/settings_text.h"

namespace voxmill {
namespace {

constexpr double kGiga = 1e9;
constexpr double kLeastPlottedShare = 0.005;

double bytes_of(const Cost& cost) { return cost.demand.weight_bytes + cost.demand.value_bytes; }
std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }
int colour_of(const Cost& cost) { return cost.kind != CostKind::kernel ? 2 : cost.is_int8 ? 0 : 1; }

void add_summary(Document& document, const Profile& profile) {
  const double scale = profile.cores / kGiga;
  const Peaks& peaks = profile.peaks;
  document.paragraph(fmt::format("Model: {}", profile.model.identity.label()));
  document.paragraph(fmt::format("CPU: {}, {}, cores {}", profile.cpu, profile.instruction_set, profile.cores));
  document.paragraph(fmt::format("Settings: {}", settings_text(profile.settings)));
  document.paragraph(fmt::format("Peaks: int8 {:.0f} GOP/s, float {:.0f} GOP/s, memory {:.1f} GB/s, cache {:.0f} GB/s",
                                 peaks.int8_operations * scale, peaks.float_operations * scale,
                                 peaks.memory_bytes * scale, peaks.cache_bytes * scale));
  document.paragraph(fmt::format("Speed: {:.1f} s of audio in {:.2f} s, {:.1f} times real time", profile.audio_seconds,
                                 profile.seconds, profile.audio_seconds / profile.seconds));
  if (const Int8Limit limit = int8_limit_of(profile); limit.speed > 0) {
    document.paragraph(fmt::format(
        "Int8 limit: {:.1f} times real time. The run reached {} of it, and the linear layers {} of the peak",
        limit.speed, percent(limit.process_share), percent(limit.linear_share)));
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
                  "Blue is int8, orange is float, and grey is outside the kernels.");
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
  const double scale = profile.cores / kGiga;
  const double int8 = profile.peaks.int8_operations * scale;
  const double floats = profile.peaks.float_operations * scale;
  const double memory = profile.peaks.memory_bytes * scale;
  const double cache = profile.peaks.cache_bytes * scale;
  const double top = std::max(int8, floats);
  const std::vector<Line> roofs{{{int8 / cache, int8}, {right, int8, "int8 peak", 0}},
                                {{floats / cache, floats}, {right, floats, "float peak", 1}},
                                {{left, left * cache}, {top / cache, top, "cache", 3}},
                                {{left, left * memory}, {top / memory, top, "memory", 2}}};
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
