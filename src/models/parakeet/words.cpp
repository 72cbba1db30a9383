#include "models/parakeet/words.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "models/parakeet/unknown_letters.h"
#include "transcript/segments.h"

namespace voxmill::parakeet {
namespace {

constexpr std::string_view kWordStart = "\u2581";

bool is_punctuation(std::string_view piece) { return piece.find_first_not_of(".,?!:;\"") == std::string_view::npos; }

// A transducer can stay at one row and write the same words again and again, faster than anyone could say them.
void drop_loops(std::vector<Word>& words) {
  constexpr std::size_t kLongestLoop = 4;
  constexpr double kFastestWord = 0.1;  // seconds, which is over one row
  std::vector<Word> kept;
  std::array<double, kLongestLoop + 1> latest_starts{};  // of the last turn of a loop, by its size
  for (Word& word : words) {
    kept.push_back(std::move(word));
    for (std::size_t size = 1; size <= std::min(kLongestLoop, kept.size() / 2); ++size) {
      const std::span<Word> last = std::span(kept).last(size);
      const std::span<Word> before = std::span(kept).last(2 * size).first(size);
      const double since = last[0].start - std::max(before[0].start, latest_starts[size]);
      if (since >= kFastestWord * static_cast<double>(size) || !std::ranges::equal(before, last, are_same_word))
        continue;
      latest_starts[size] = last[0].start;
      before.back().text = last.back().text.size() > before.back().text.size() ? last.back().text : before.back().text;
      before.back().end = last.back().end;
      kept.resize(kept.size() - size);
      break;
    }
  }
  words = std::move(kept);
}

}  // namespace

std::string spaced(std::string_view piece) {
  return piece.starts_with(kWordStart) ? ' ' + std::string(piece.substr(kWordStart.size())) : std::string(piece);
}

std::vector<Word> words_of(std::span<const Token> tokens, std::span<const std::string> pieces) {
  std::vector<std::string> written;
  written.reserve(tokens.size());
  for (const Token& token : tokens) written.push_back(pieces[token.id]);
  fill_in_unknown_letters(written);

  std::vector<Word> words;
  for (std::size_t at = 0; const Token& token : tokens) {
    std::string_view piece = written[at++];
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
  drop_loops(words);
  // RNN-T can begin a word in the row in which the last one ends.
  for (std::size_t next = 1; next < words.size(); ++next) {
    words[next - 1].end = std::min(words[next - 1].end, words[next].start);
  }
  return words;
}

}  // namespace voxmill::parakeet
