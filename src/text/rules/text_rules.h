#pragma once

#include "text/redaction/entities.h"
#include "transcript/phrases.h"
#include "transcript/transcript.h"

namespace voxmill {

// What a user asks to be done to the words of one input.
struct TextRules {
  bool numerals = false;
  bool dictation = false;
  PhraseLists replacements;
  Redaction redaction;
  bool drops_fillers = false;
  bool masks_profanity = false;
};

// In this order: the key terms' spelling, numerals, dictation, fillers, replacements, profanity. Redaction is the
// caller's next step. If the words are not English, fillers stay, redaction throws `unsupported`, and the other rules
// give a warning.
void apply_text_rules(const TextRules& rules, const PhraseLists& key_terms, bool is_translated, Transcript& transcript);

}  // namespace voxmill
