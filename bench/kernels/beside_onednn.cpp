// The program of bench/onednn: three kernels, each beside its plain form and beside oneDNN.

#include <fmt/ranges.h>

#include <algorithm>

#include "backends/cpu/cpu_backend.h"
#include "base/cores.h"
#include "base/error.h"
#include "forms.h"
#include "lab/random_program.h"

namespace voxmill::bench {
namespace {

constexpr int kRounds = 5;
constexpr double kLeastRoundSeconds = 0.04;
constexpr int kJudgedBatch = 96;

struct Contest {
  std::string name;
  std::vector<Form> forms;  // ours first, then any plain one, then oneDNN's
  int clip_floats;          // of the output
  double least_decibels;    // between ours and each other
  std::vector<int> batches = {1, 2, 4, 8, 16, 32, 64, kJudgedBatch, kMostClips};
};

void fill(Operands& operands) {
  std::size_t seed = 0;
  const auto draw = [&](int count, float spread) { return random_values(count, ++seed, -spread, spread); };
  std::ranges::copy(draw(kMostClips * kRows * kSize, 1), operands.input.at());
  operands.widen = draw(kWide * kSize, 0.1F);
  operands.narrow = draw(kWide * kSize, 0.1F);
  operands.taps = draw(kTaps * kSize, 0.5F);
  operands.bias = draw(kSize, 0.1F);
  for (std::vector<float>& taps : operands.image_taps) taps = draw(kTaps * kChannels, 0.5F);
  for (std::vector<float>& mix : operands.mixes) mix = draw(kChannels * kChannels, 0.1F);
}

void require_same_work(const Contest& contest, const Operands& operands) {
  constexpr int kClips = 4;
  const std::span output(operands.output.at(), static_cast<std::size_t>(kClips) * contest.clip_floats);
  std::vector<float> ours;
  for (const Form& form : contest.forms) {
    std::ranges::fill(output, 0.0F);
    form.run(kClips);
    if (ours.empty()) ours.assign(output.begin(), output.end());
    if (const double decibels = decibels_of(ours, output); !(decibels >= contest.least_decibels)) {
      throw Error(ErrorCode::internal, "{}: {} agrees with voxmill to only {:.1f} dB", contest.name, form.name,
                  decibels);
    }
  }
}

// The median seconds of each form. They take turns, after a round in which oneDNN makes its plans.
std::vector<double> time_forms(const std::vector<Form>& forms, int clips) {
  std::vector<std::vector<double>> times(forms.size());
  for (int round = 0; round <= (clips == kJudgedBatch ? kRounds : 3); ++round) {
    for (std::size_t at = 0; at < forms.size(); ++at) {
      if (round == 0 && !forms[at].name.starts_with("oneDNN") && clips > 1) continue;
      const double start = wall_seconds();
      int runs = 0;
      for (; runs == 0 || wall_seconds() - start < kLeastRoundSeconds; ++runs) forms[at].run(clips);
      if (round > 0) times[at].push_back((wall_seconds() - start) / runs);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& own : times) {
    std::ranges::sort(own);
    medians.push_back(own[own.size() / 2]);
  }
  return medians;
}

bool hold(const Contest& contest, const Operands& operands) {
  require_same_work(contest, operands);
  fmt::print("\n### {}\n\n| Batch | voxmill, ms a clip |", contest.name);
  for (std::size_t at = 1; at < contest.forms.size(); ++at) fmt::print(" Against {} |", contest.forms[at].name);
  fmt::print("\n| {} |\n", fmt::join(std::vector<std::string>(contest.forms.size() + 1, "---"), " | "));
  bool wins = true;
  for (const int clips : contest.batches) {
    const std::vector<double> seconds = time_forms(contest.forms, clips);
    fmt::print("| {} | {:.3f} |", clips, 1000 * seconds[0] / clips);
    for (std::size_t at = 1; at < seconds.size(); ++at) {
      fmt::print(" {:.2f} |", seconds[at] / seconds[0]);
      if (clips == kJudgedBatch && contest.forms[at].name.starts_with("oneDNN")) wins &= seconds[at] > seconds[0];
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
  fmt::print("\n");
  for (const Form& form : contest.forms) {
    if (form.scratch_bytes > 0)
      fmt::print("Scratch of {}: {:.1f} MB\n", form.name, static_cast<double>(form.scratch_bytes) / 1e6);
  }
  fmt::print("Faster than oneDNN at batch {}: {}\n", kJudgedBatch, wins ? "pass" : "FAIL");
  return wins;
}

Contest contest_named(std::string_view name, const Operands& o) {
  if (name == "feed-forward") {
    return {"Feed-forward",
            {own_feed_forward(o, 4, true), own_feed_forward(o, 1, false), onednn_feed_forward(o, 4),
             onednn_feed_forward(o, 16)},
            kRows * kSize,
            25};
  }
  if (name == "depthwise") {
    return {"Depthwise conv1d", {own_depthwise(o), depthwise_as_product(o), onednn_depthwise(o)}, kRows * kSize, 100};
  }
  if (name == "subsampling") {
    return {"Subsampling", {own_subsampling(o), im2col_subsampling(o), onednn_subsampling(o)}, kRows * kWide, 100};
  }
  if (name == "product")
    return {"Int8 product", {own_product(o), onednn_product(o)}, kRows * kWide, 30, {kJudgedBatch}};
  throw Error(ErrorCode::usage, "there is no kernel '{}'; name feed-forward, depthwise, subsampling or product", name);
}

bool run(std::vector<std::string_view> names) {
  if (names.empty()) names = {"feed-forward", "depthwise", "subsampling", "product"};
  Operands operands;
  fill(operands);
  fmt::print("One core of {}, {}; oneDNN {}. A ratio above 1 means that voxmill is faster.\n", cpu_name(),
             chosen_kernels().name, onednn_version());
  bool wins = true;
  for (const std::string_view name : names) wins &= hold(contest_named(name, operands), operands);
  return wins;
}

}  // namespace
}  // namespace voxmill::bench

int main(int argc, char** argv) {
  try {
    return voxmill::bench::run({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
