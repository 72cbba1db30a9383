#include "text/rules/numbers/phrase.h"

#include "text/rules/word_parts.h"

namespace voxmill::numbers {
namespace {

void cut_off_from_the_past(Word& word, double start) {
  word.start = start;
  word.line_breaks = 0;
  word.follows_closely = false;
}

Word word_over(std::span<const Token> tokens, std::string_view text, std::span<const Word> words) {
  const Token& first = tokens.front();
  const Token& last = tokens.back();
  // The stop of "p.m." also ends its sentence.
  if (text.ends_with('.') && last.closing.starts_with('.') && text != last.written) text.remove_suffix(1);
  Word word = merged(words.subspan(first.word, last.word - first.word + 1),
                     std::string(first.opening).append(text).append(last.closing));
  if (first.gap == Gap::within_word) cut_off_from_the_past(word, first.start);
  word.end = std::ranges::max(tokens, {}, &Token::end).end;
  return word;
}

void append_piece(std::span<const Token> tokens, const Piece& piece, std::span<const Word> words,
                  std::vector<Word>& result) {
  const Token& first = tokens.front();
  const bool stays = piece.text.empty();
  Word word = word_over(tokens, stays ? first.written : piece.text, words);
  const std::size_t space = stays ? std::string::npos : word.text.find(' ');
  Word second = word;
  if (space != std::string::npos) {
    // "2 million" for "2,000,000": the second word has the last token, or half of a single one.
    word.end = tokens.size() > 1 ? tokens.back().start : word.middle();
    word.text.resize(space);
    second.text.erase(0, space + 1);
    cut_off_from_the_past(second, word.end);
  }
  if (first.gap == Gap::within_word && !piece.starts_word) {
    result.back().text.append(first.joint).append(word.text);
    result.back().end = word.end;
    result.back().confidence = std::min(result.back().confidence, word.confidence);
  } else {
    result.push_back(std::move(word));
  }
  if (space != std::string::npos) result.push_back(std::move(second));
}

}  // namespace

std::vector<Word> words_of(std::span<const Piece> pieces, std::span<const Token> tokens, std::span<const Word> words) {
  std::vector<Word> result;
  for (const Piece& piece : pieces) {
    const std::size_t step = piece.text.empty() ? 1 : piece.length;
    for (std::size_t at = 0; at < piece.length; at += step)
      append_piece(tokens.subspan(at, step), piece, words, result);
    tokens = tokens.subspan(piece.length);
  }
  return result;
}

}  // namespace voxmill::numbers
