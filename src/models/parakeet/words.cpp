#include "models/parakeet/words.h"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace voxmill::parakeet {
namespace {

constexpr std::string_view kWordStart = "\u2581";

bool is_punctuation(std::string_view piece) { return piece.find_first_not_of(".,?!:;\"") == std::string_view::npos; }

}  // namespace

std::string spaced(std::string_view piece) {
  return piece.starts_with(kWordStart) ? ' ' + std::string(piece.substr(kWordStart.size())) : std::string(piece);
}

std::vector<Word> words_of(std::span<const Token> tokens, std::span<const std::string> pieces) {
  std::vector<Word> words;
  for (const Token& token : tokens) {
    std::string_view piece = pieces[token.id];
    if (piece.empty()) continue;
    const bool starts_word = piece.starts_with(kWordStart);
    if (starts_word) piece.remove_prefix(kWordStart.size());
    const bool is_first = starts_word || words.empty();
    if (is_first) words.push_back({.start = token.start, .confidence = 1});

    Word& word = words.back();
    word.text += piece;
    if (is_first || !is_punctuation(piece)) {
      word.end = token.end;
      word.confidence = std::min(word.confidence, std::exp(token.log_probability));
    }
  }
  std::erase_if(words, [](const Word& word) { return word.text.empty(); });
  // RNN-T can begin a word in the row in which the last one ends.
  for (std::size_t next = 1; next < words.size(); ++next) {
    words[next - 1].end = std::min(words[next - 1].end, words[next].start);
  }
  return words;
}

}  // namespace voxmill::parakeet
