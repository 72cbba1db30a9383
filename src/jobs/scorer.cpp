#include "jobs/scorer.h"

#include <algorithm>
#include <utility>

namespace voxmill {

AlignedRow align_texts(std::string_view reference, std::string_view hypothesis, const Normalizer& normalizer) {
  AlignedRow row{.by_character = normalizer.by_character(), .reference = normalizer.words_of(reference)};
  row.hypothesis = normalizer.words_of(hypothesis);
  row.edits = align(row.reference, row.hypothesis);
  row.counts = ErrorCounts::of(row.edits);
  return row;
}

void Scorer::count(const std::string& language, const AlignedRow& row) {
  for (Tally* tally : {&tallies_.overall, &tallies_.languages[language]}) {
    ++tally->score.rows;
    tally->score.rows_by_character += row.by_character ? 1 : 0;
    tally->score.counts += row.counts;
    tally->samples.push_back({row.counts.errors(), row.counts.words});
  }
}

void Scorer::rank(AlignedRow row) {
  if (row.counts.errors() == 0) return;
  const auto badness = [](const AlignedRow& one) { return std::pair(one.counts.errors(), -one.counts.words); };
  const auto place = std::ranges::upper_bound(worst_, badness(row), std::greater(), badness);
  worst_.insert(place, std::move(row));
  if (worst_.size() > kWorstRows) worst_.pop_back();
}

Scores Scorer::scores() const {
  Scores scores{{.overall = tallies_.overall.finished()}, worst_};
  for (const auto& [language, tally] : tallies_.languages) scores.languages[language] = tally.finished();
  return scores;
}

ByLanguage<PairedScore> Scorer::compare(const Scorer& ours, const Scorer& theirs) {
  ByLanguage<PairedScore> scores{.overall = ours.tallies_.overall.paired_with(theirs.tallies_.overall)};
  for (const auto& [language, tally] : ours.tallies_.languages) {
    scores.languages[language] = tally.paired_with(theirs.tallies_.languages.at(language));
  }
  return scores;
}

Score Scorer::Tally::finished() const {
  Score result = score;
  result.rate = estimate_rate(samples);
  return result;
}

PairedScore Scorer::Tally::paired_with(const Tally& theirs) const {
  std::vector<RateSample> differences = samples;
  for (std::size_t at = 0; at < samples.size(); ++at) differences[at].errors -= theirs.samples[at].errors;
  return {finished(), theirs.finished(), estimate_rate(std::move(differences))};
}

}  // namespace voxmill
