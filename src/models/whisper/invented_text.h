#pragma once

// Whisper learnt to write "[Music]", "(beep)" or a note where nobody speaks. Those tokens are suppressed, so it then
// has to make up words.

#include "models/whisper/search.h"
#include "models/whisper/vocabulary.h"

namespace voxmill::whisper {

// That the text opens with such a mark, or is empty. `first_tokens` are the best with none suppressed.
double annotation_probability(std::span<const Choice> first_tokens, const Vocabulary& vocabulary, int end_token);

// A text whose first token is this likely was heard.
bool is_sure_start(float log_probability);

// Whether the text of a first try was made up.
bool is_invented(const Hypothesis& text, bool is_improbable, double annotation_probability);

}  // namespace voxmill::whisper
