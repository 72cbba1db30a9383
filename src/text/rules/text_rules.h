#pragma once

#include "transcript/phrases.h"
#include "transcript/transcript.h"

namespace voxmill {

// What a user asks to be done to the words of one input.
struct TextRules {
  bool numerals = false;
  bool dictation = false;
  PhraseLists replacements;
  bool redacts_numbers = false;
};

// In this order: the key terms' spelling, numerals, dictation, replacements, redaction. If the words are not English,
// numerals and dictation are left out with a warning, and redaction throws `unsupported`.
void apply_text_rules(const TextRules& rules, const PhraseLists& key_terms, bool is_translated, Transcript& transcript);

}  // namespace voxmill
