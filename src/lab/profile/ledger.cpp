#include "lab/profile/ledger.h"

#include <algorithm>

namespace voxmill {
namespace {

// A shorter gap between two stages is not worth drawing.
constexpr double kLeastGap = 1e-3;

void add_to(std::vector<Cost>& costs, const Cost& part, int units) {
  auto whole = std::ranges::find(costs, part.name, &Cost::name);
  if (whole == costs.end())
    whole = costs.insert(whole, {part.name, part.kind, 0, 0, part.is_quantized, part.is_linear, {}, part.is_in_int16});
  whole->seconds += part.seconds / units;
  whole->calls += part.calls;
  whole->demand += part.demand;
}

// Takes no more than is left.
void claim(Profile& profile, double& left, const char* name, CostKind kind, double seconds) {
  seconds = std::max(0.0, std::min(seconds, left));
  left -= seconds;
  if (seconds > 0 || (kind != CostKind::unused_cores && kind != CostKind::other_programs)) {
    profile.costs.push_back({name, kind, seconds});
  }
}

}  // namespace

Page& Ledger::new_replica() {
  const std::lock_guard lock(mutex_);
  return replicas_.emplace_back(Page{.track = {fmt::format("replica {}", replicas_.size())}, .free_since = opened_});
}

Page& Ledger::this_reader() {
  const std::lock_guard lock(mutex_);
  const auto [place, is_new] = readers_.try_emplace(std::this_thread::get_id());
  if (is_new) place->second.track.name = fmt::format("reader {}", readers_.size() - 1);
  return place->second;
}

void Ledger::add_stage(Page& page, Span span) {
  std::vector<Span>& stages = page.track.stages;
  span = {span.name, span.start - origin_, span.end - origin_};
  if (!stages.empty() && stages.back().name == span.name && span.start - stages.back().end < kLeastGap) {
    stages.back().end = span.end;
  } else if (++stages_ <= kMostStages) {
    stages.push_back(span);
  }
}

void Ledger::add_node(Page& page, Span span) {
  if (++nodes_ <= kMostNodes)
    page.track.nodes.push_back({span.name, span.start - origin_, span.end - origin_, span.rows});
}

void Ledger::add_wait(Page& page, double now) {
  const double fed = std::clamp(all_read_.load(), page.free_since, now);
  page.starved += fed - page.free_since;
  if (fed - page.free_since > kLeastGap) add_stage(page, {"wait for audio", page.free_since, fed});
  if (now - fed > kLeastGap) add_stage(page, {"idle or help", fed, now});
}

void Ledger::finish_reading_one() {
  if (--unread_ == 0) all_read_ = wall_seconds();
}

void Ledger::close(Profile& profile) {
  const double end = origin_ + profile.seconds;
  profile.costs = {{"loading the model", CostKind::loading, opened_ - origin_}};
  profile.tracks = {{"main", {{"load", 0, opened_ - origin_}}}};
  const auto take = [&](Page& page) {
    for (const auto& [name, cost] : page.costs) {
      // Readers take no time from a GPU, unless they starve it.
      if (cost.kind == CostKind::audio && profile.is_on_gpu()) continue;
      if (cost.kind != CostKind::kernel || cost.calls > 0) add_to(profile.costs, cost, profile.units());
    }
    profile.tracks.push_back(std::move(page.track));
  };
  for (Page& page : replicas_) {
    add_wait(page, end);
    take(page);
  }
  for (auto& [thread, page] : readers_) take(page);
  if (profile.is_on_gpu()) {
    add_idle_gpu_costs(profile);
  } else {
    add_idle_costs(profile, end - opened_);
  }
  std::ranges::sort(profile.costs, std::greater(), &Cost::seconds);
  profile.has_whole_tracks = stages_ <= kMostStages && nodes_ <= kMostNodes;
}

// What no work accounts for is shared among its causes, the surest first.
void Ledger::add_idle_costs(Profile& profile, double run_seconds) const {
  const double cores = profile.cores;
  const double replicas = profile.settings.replicas;
  const double staffed = std::min(cores, replicas * profile.settings.threads);
  double left = profile.seconds;
  double reading = 0;
  for (const Cost& cost : profile.costs) {
    left -= cost.seconds;
    if (cost.kind == CostKind::audio) reading += cost.seconds;
  }
  double preempted = 0;
  double starved = 0;
  for (const Page& page : replicas_) {
    preempted += page.preempted / cores;
    starved += (page.starved * staffed / replicas - page.helped_early) / cores;
  }
  // Readers take unused cores if there are any, and otherwise those of the replicas.
  const double unstaffed = (1 - staffed / cores) * run_seconds;
  claim(profile, left, "unused cores", CostKind::unused_cores, unstaffed - reading);
  const double by_readers = std::max(0.0, reading - unstaffed);
  if (replicas <= cores) claim(profile, left, "other programs", CostKind::other_programs, preempted - by_readers);
  claim(profile, left, "queue waits", CostKind::queue_waits, starved);
  claim(profile, left, "idle replicas", CostKind::idle, left);
}

// The same for the time in which no replica used its GPU. Host work that another replica's graph hid costs nothing.
void Ledger::add_idle_gpu_costs(Profile& profile) const {
  double left = profile.seconds;
  for (const Cost& cost : profile.costs) left -= cost.seconds;
  double searching = 0;
  double starved = 0;
  for (const Page& page : replicas_) {
    searching += page.beside_gpu / profile.units();
    starved += page.starved / profile.settings.replicas;
  }
  claim(profile, left, "search on the host", CostKind::search, searching);
  claim(profile, left, "queue waits", CostKind::queue_waits, starved);
  claim(profile, left, "idle replicas", CostKind::idle, left);
}

}  // namespace voxmill
