#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "text/scoring/alignment.h"

namespace voxmill {

struct ErrorCounts {
  std::int64_t words = 0;  // of the reference
  std::int64_t substitutions = 0;
  std::int64_t deletions = 0;
  std::int64_t insertions = 0;

  static ErrorCounts of(std::span<const Edit> edits);
  ErrorCounts& operator+=(const ErrorCounts& other);

  std::int64_t errors() const { return substitutions + deletions + insertions; }
};

// One recording's share of a rate. In a difference between engines, `errors` may be negative.
struct RateSample {
  std::int64_t errors = 0;
  std::int64_t words = 0;
};

// In percent.
struct Rate {
  struct Interval {
    double low = 0;
    double high = 0;
  };

  std::optional<double> value;       // none without words
  std::optional<Interval> interval;  // 95%; none unless two samples have words
};

// All errors over all words, with a bootstrap interval that depends on the samples alone, not even on their order.
Rate estimate_rate(std::vector<RateSample> samples);

}  // namespace voxmill
