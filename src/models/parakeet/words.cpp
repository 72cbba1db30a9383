#include "models/parakeet/words.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "base/utf8.h"
#include "models/writing_systems.h"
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

std::string_view first_letter(std::string_view piece) {
  return piece.substr(0, piece.empty() ? 0 : first_character(piece).size);
}

std::string_view last_letter(std::string_view piece) {
  while (first_letter(piece).size() < piece.size()) piece.remove_prefix(first_letter(piece).size());
  return piece;
}

bool is_in(std::string_view letter, std::string_view letters) {
  return !letter.empty() && letters.find(letter) != std::string_view::npos;
}

struct Neighbours {
  std::string_view before, after;

  bool starts_word() const { return alphabets_in(before) == 0; }
  bool ends_word() const { return alphabets_in(after) == 0; }
  bool are_in(std::string_view language) const {
    return (alphabets_in(before) | alphabets_in(after)) == alphabets_of(language);
  }
};

Neighbours neighbours_of(std::span<const std::string> pieces, std::size_t at) {
  return {at > 0 ? last_letter(pieces[at - 1]) : "", at + 1 < pieces.size() ? first_letter(pieces[at + 1]) : ""};
}

// Where the quotation that starts at `at` is closed, or zero if nothing in its sentence could close one.
std::size_t closing_quote(std::span<const std::string> pieces, std::size_t at) {
  while (++at < pieces.size() && pieces[at].find_first_of(".?!") == std::string::npos) {
    if (pieces[at].empty() && neighbours_of(pieces, at).ends_word()) return at;
  }
  return at + 1 < pieces.size() && pieces[at + 1].empty() ? at + 1 : 0;
}

std::string_view letter_between(const Neighbours& near) {
  if (near.are_in("el") && !near.starts_word()) {
    if (near.ends_word()) return is_in(near.before, "αάεέηήιίϊοόυύωώ") ? "ς" : "";
    if (near.before == "ο") return "ϋ";
    if (is_in(near.before, "αε")) return "ΐ";
  }
  if (near.are_in("ru")) return near.starts_word() && is_in(near.after, "ое") ? "Й" : "ё";
  return near.starts_word() || near.ends_word() ? "" : "\uFFFD";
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

void fill_in_unknown_letters(std::span<std::string> pieces) {
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    // The model also writes the other sigma, as a word of its own.
    if (pieces[at] == "\u2581σ" && neighbours_of(pieces, at).ends_word() &&
        letter_between(neighbours_of(pieces, at)) == "ς" && !is_in(neighbours_of(pieces, at).after, "'")) {
      pieces[at].clear();
    }
    if (!pieces[at].empty()) continue;
    const Neighbours near = neighbours_of(pieces, at);
    const bool may_open_quote = near.are_in("ru") && near.starts_word();
    if (const std::size_t closing = may_open_quote ? closing_quote(pieces, at) : 0) {
      pieces[at] = "«";
      pieces[closing] = "»";
    } else {
      pieces[at] = letter_between(near);
    }
  }
}

}  // namespace voxmill::parakeet
