#include "text/rules/word_parts.h"

#include <algorithm>

#include "base/utf8.h"
#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

bool is_mark(char32_t character) {
  constexpr std::u32string_view kMarks = U"\"'.,!?:;()[]{}“”„‘’«»…—¿¡。，！？：；、「」『』（）《》،؟।";
  return kMarks.find(character) != std::u32string_view::npos;
}

}  // namespace

WordParts parts_of(std::string_view text) {
  std::size_t first = text.size();
  std::size_t end = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto [character, size] = first_character(text.substr(at));
    const bool is_decimal_point =
        character == '.' && at + 1 < text.size() && text[at + 1] >= '0' && text[at + 1] <= '9';
    if (!is_mark(character) || is_decimal_point) {
      first = std::min(first, at);
      end = at + size;
    }
    at += size;
  }
  if (end == 0) return {.closing = text};
  return {text.substr(0, first), text.substr(first, end - first), text.substr(end)};
}

std::string plain_core(const Word& word) {
  std::u32string core = fold(decode_utf8(parts_of(word.text).core), Accents::keep);
  std::ranges::replace(core, U'’', U'\'');
  return encode_utf8(core);
}

std::string capitalized(std::string_view text) {
  std::u32string characters = decode_utf8(text);
  if (!characters.empty()) characters[0] = to_capital(characters[0]);
  return encode_utf8(characters);
}

bool starts_sentence(const Word& word, std::span<const Word> before) {
  return before.empty() || word.line_breaks > 0 || ends_sentence(before.back().text);
}

Word merged(std::span<const Word> words, std::string text) {
  Word result = words.front();
  result.text = std::move(text);
  for (const Word& word : words) {
    result.end = std::max(result.end, word.end);
    result.confidence = std::min(result.confidence, word.confidence);
    if (result.replaced.empty()) result.replaced = word.replaced;
  }
  return result;
}

}  // namespace voxmill
