#pragma once

// From tokens to words, less those that Whisper makes up: it learnt to write "[Music]" or "(beep)" where nobody speaks,
// and those tokens are suppressed.

#include <span>
#include <string_view>
#include <vector>

#include "models/whisper/search.h"
#include "models/whisper/vocabulary.h"
#include "transcript/transcript.h"

namespace voxmill::whisper {

struct Token {
  std::string_view bytes;
  double start = 0;
  double end = 0;
  float log_probability = 0;
};

// Words part at spaces or, in a script that has none, wherever a token starts a character. Punctuation takes no time.
// A word is as sure as the least sure of its spoken tokens.
std::vector<Word> words_of(std::span<const Token> tokens);

// That the text opens with such a mark, or is empty. `first_tokens` are the best with none suppressed.
double annotation_probability(std::span<const Choice> first_tokens, const Vocabulary& vocabulary, int end_token);

// A text whose first token is this likely was heard.
bool is_sure_start(float log_probability);

// Whether the text of a first try was made up.
bool is_invented(const Hypothesis& text, bool is_improbable, double annotation_probability);

}  // namespace voxmill::whisper
