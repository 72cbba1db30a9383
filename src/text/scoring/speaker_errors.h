#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "text/scoring/normalizer.h"

namespace voxmill {

struct Turn {
  std::string speaker;
  std::string text;
};

struct SpeakerErrors {
  static constexpr int kMostSpeakers = 1000;

  std::int64_t rows = 0;
  std::int64_t rows_with_right_count = 0;  // of speakers
  std::int64_t words = 0;                  // that were heard right; a wrong one may be paired with another speaker's
  std::int64_t wrong = 0;

  // Of one recording, with the speakers of both sides paired one to one so that the fewest words are wrong.
  // Throws limit_exceeded.
  static SpeakerErrors of(std::span<const Turn> reference, std::span<const Turn> hypothesis,
                          const Normalizer& normalizer);

  SpeakerErrors& operator+=(const SpeakerErrors& other);
};

// The largest sum of one value from each row, with no column used twice. There are at least as many columns as rows.
std::int64_t best_assignment(const std::vector<std::vector<std::int64_t>>& values);

}  // namespace voxmill
