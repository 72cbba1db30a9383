#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/eval_report.h"
#include "text/scoring/normalizer.h"

namespace voxmill {

// Throws limit_exceeded.
AlignedRow align_texts(std::string_view reference, std::string_view hypothesis, const Normalizer& normalizer);

// Adds up one engine's errors.
class Scorer {
 public:
  static constexpr std::size_t kWorstRows = 10;

  void count(const std::string& language, const AlignedRow& row);

  // Keeps the row while it is among the worst.
  void rank(AlignedRow row);

  Scores scores() const;

  // Both scorers must have counted the same rows, in one order.
  static ByLanguage<PairedScore> compare(const Scorer& ours, const Scorer& theirs);

 private:
  struct Tally {
    Score score;
    std::vector<RateSample> samples;

    Score finished() const;
    PairedScore paired_with(const Tally& theirs) const;
  };

  ByLanguage<Tally> tallies_;
  std::vector<AlignedRow> worst_;
};

}  // namespace voxmill
