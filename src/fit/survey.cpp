#include "fit/survey.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace voxmill::fit {
namespace {

double variation_of(const ConstDenseRef& rows) {
  const Eigen::RowVectorXf mean = rows.colwise().mean();
  return (rows.rowwise() - mean).squaredNorm();
}

// Measures each branch's effect without gradients. The beginnings of some chunks go through the encoder as they are,
// and each branch adds a copy that has its own error in it. One more copy differs only in how int8 rounds it.
class Probe {
 public:
  explicit Probe(const Stemmed& speech) {
    constexpr std::ptrdiff_t kParts = 12;
    constexpr int kPartRows = 80;
    std::vector<int> rows;
    for (std::ptrdiff_t part = 0; part < kParts; ++part) {
      const auto chunk = speech.lengths.begin() + (2 * part + 1) * std::ssize(speech.lengths) / (2 * kParts);
      const int first = std::reduce(speech.lengths.begin(), chunk);
      lengths_.push_back(std::min(kPartRows, *chunk));
      for (int row = 0; row < lengths_.back(); ++row) rows.push_back(first + row);
    }
    const Dense clean = (*speech.rows)(rows, Eigen::indexing::all);
    add_copy(clean);
    add_copy(clean + 0.002F * random_signs(clean.rows(), clean.cols()).cwiseProduct(clean));
  }

  std::span<const int> lengths() const { return lengths_; }

  Rows copy(Eigen::Index number) const {
    const Eigen::Index rows = std::reduce(lengths_.begin(), lengths_.end());
    Rows result;
    result.resize(rows, (*copies_).cols()) = (*copies_).middleRows(number * rows, rows);
    return result;
  }

  void pass_through(const Stage& published) { published.run(all_lengths_, {&copies_}, {nullptr, nullptr, &copies_}); }

  void add_copy(const ConstDenseRef& rows) {
    copies_.resize((*copies_).rows() + rows.rows(), rows.cols()).bottomRows(rows.rows()) = rows;
    all_lengths_.insert(all_lengths_.end(), lengths_.begin(), lengths_.end());
  }

  // The squared error that is now in a branch's copy, less what rounding alone does.
  double error_from(Eigen::Index branch) const {
    const auto error_in = [&](Eigen::Index number) { return (*copy(number) - *copy(0)).squaredNorm(); };
    const double error = error_in(branch + 2);
    return std::max(error - error_in(1), error / 10);
  }

 private:
  std::vector<int> lengths_, all_lengths_;
  Rows copies_;
};

}  // namespace

Dense dense_of(const Weight& weight) {
  return Eigen::Map<const Dense>(weight.load().data(), weight.rows, weight.columns);
}

Stemmed::Stemmed(const SpeechModel& model, const BranchedEncoder& encoder, const Chunks& chunks) {
  std::vector<Eigen::Index> starts{0};
  for (const std::vector<float>& chunk : chunks) {
    starts.push_back(starts.back() + lengths.emplace_back(model.rows_for(chunk.size())));
  }
  std::array<Space, 3> spaces;
  Value input;
  Value output;
  const Stage stem(model.rows_for(kMaxChunkSamples), [&](Builder& g, Space row_space) {
    spaces = {g.space(kMaxChunkSamples), g.space(encoder.frames_for(kMaxChunkSamples)), row_space};
    input = g.input("samples", spaces[0], 1);
    output = g.output(encoder.stem(g, input, spaces[1], row_space));
  });
  rows.resize(starts.back(), encoder.size);
  stem.for_each_chunk(static_cast<int>(chunks.size()), [&](int chunk, Executor& executor) {
    const std::vector<float>& samples = chunks[chunk];
    executor.set_lengths(spaces[0], std::array{static_cast<int>(samples.size())});
    executor.set_lengths(spaces[1], std::array{encoder.frames_for(samples.size())});
    executor.set_lengths(spaces[2], std::array{lengths[chunk]});
    executor.write(input, 0, samples);
    executor.run({0});
    std::ranges::copy(executor.read(output), (*rows).row(starts[chunk]).data());
  });
}

Survey::Survey(const SpeechModel& model, const Chunks& taught_chunks, const Chunks& unseen_chunks,
               const Progress& progress)
    : encoder(model.branched_encoder()),
      most_rows(model.rows_for(kMaxChunkSamples)),
      taught(model, encoder, taught_chunks),
      unseen(model, encoder, unseen_chunks) {
  Probe probe(unseen);
  Rows x = taught.rows;
  Rows hidden;
  std::vector<double> injected;
  for (const Branch& branch : encoder.branches) {
    BranchFacts& facts = branches.emplace_back();
    facts.published = std::make_unique<Stage>(most_rows, [&](Builder& g, Space rows) {
      const Value input = g.input("x", rows, encoder.size);
      const Value values = g.output(branch.hidden(g, input, branch.all()));
      g.output(branch.finished(g, g.output(branch.sum(g, input, values, branch.output))));
    });
    facts.published->run(taught.lengths, {&x}, {&hidden, nullptr, &x});
    Moments moments = moments_of(*hidden, (*hidden).leftCols(1));
    Rows sum = probe.copy(0);
    facts.published->run(probe.lengths(), {&sum}, {&hidden, &sum, nullptr});
    facts.ranking = rank_units(std::move(moments.xx), dense_of(branch.output.weight) * branch.scale,
                               branch.unit_columns(), branch.step, (*hidden).rowwise() - moments.x_mean);

    // Enough to stand out from the rounding, and little enough for the later layers to respond in proportion.
    constexpr double kErrorShare = 0.03;
    Dense error = std::exchange(facts.ranking.sample_errors, {});
    error *=
        static_cast<float>(std::min(2.0, std::sqrt(kErrorShare * variation_of(*sum) / (error.squaredNorm() + 1e-20))));
    injected.push_back(error.squaredNorm() + 1e-20);
    *sum -= error;
    if (branch.finish) {
      stage([&](Builder& g, Value input, Space /*rows*/) {
        g.output(branch.finish(g, input));
      }).run(probe.lengths(), {&sum}, {&sum});
    }
    probe.pass_through(*facts.published);
    probe.add_copy(*sum);
    progress(static_cast<double>(branches.size()) / static_cast<double>(encoder.branches.size()));
  }
  for (int at = 0; at < std::ssize(branches); ++at) branches[at].effect = probe.error_from(at) / injected[at];
}

Stage Survey::stage(const std::function<void(Builder&, Value, Space)>& layers) const {
  return {most_rows, [&](Builder& g, Space rows) { layers(g, g.input("x", rows, encoder.size), rows); }};
}

double Survey::share_of(std::span<const int> widths) const {
  double kept = 0;
  double all = 0;
  for (std::size_t at = 0; const Branch& branch : encoder.branches) {
    kept += widths[at++] * branch.unit_work;
    all += branch.units * branch.unit_work;
  }
  return kept / all;
}

std::vector<int> Survey::widths_within(double share) const {
  std::vector<int> widths(branches.size());
  std::ranges::transform(encoder.branches, widths.begin(), &Branch::units);
  const auto harm_for_work_saved = [&](std::size_t at) {
    const Branch& branch = encoder.branches[at];
    if (widths[at] == branch.step) return std::numeric_limits<double>::infinity();
    const std::vector<double>& errors = branches[at].ranking.errors;
    const std::size_t steps = (branch.units - widths[at]) / branch.step;
    return branches[at].effect * (errors[steps + 1] - errors[steps]) / (branch.step * branch.unit_work);
  };
  std::vector<std::size_t> places(branches.size());
  std::iota(places.begin(), places.end(), 0);
  while (share_of(widths) > share) {
    const std::size_t best = std::ranges::min(places, {}, harm_for_work_saved);
    if (widths[best] == encoder.branches[best].step) break;
    widths[best] -= encoder.branches[best].step;
  }
  return widths;
}

}  // namespace voxmill::fit
