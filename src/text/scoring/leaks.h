#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "text/scoring/normalizer.h"
#include "transcript/transcript.h"

namespace voxmill {

// Words of a reference that redaction should mask, or must leave.
struct Listed {
  std::string kind;
  std::string text;
  bool is_secret = true;
};

struct RedactionErrors {
  struct Tally {
    std::int64_t spoken = 0;  // each time counts
    std::int64_t wrong = 0;
  };

  std::map<std::string, Tally> secrets;  // by kind; one is wrong if any word of it is clear, however that was heard
  std::map<std::string, Tally> kept;     // one is wrong if any is masked
  Tally other_words;

  // Adds a recording whose words say whether they are masked. Returns the places in `listed` of those that leaked.
  // Throws bad_manifest_row if the reference lacks one, and limit_exceeded.
  std::vector<std::size_t> add(const std::string& reference, std::span<const Listed> listed,
                               std::span<const Word> words, const Normalizer& normalizer);
};

}  // namespace voxmill
