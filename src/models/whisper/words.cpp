#include "models/whisper/words.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/utf8.h"

namespace voxmill::whisper {
namespace {

constexpr std::u32string_view kOpeners = U"¿¡([{“「『（《";
constexpr std::u32string_view kOtherMarks = U"\"'.,!?:;)]}”’…。，！？：；、」』）》،؟";

bool is_one_of(char32_t code, std::u32string_view marks) { return marks.find(code) != std::u32string_view::npos; }
bool is_spoken(char32_t code) { return !is_one_of(code, kOpeners) && !is_one_of(code, kOtherMarks); }

// Control characters count too, so that none reaches a terminal.
bool is_space(char32_t code) { return code <= ' ' || (code >= 0x7F && code <= 0x9F); }

// Thai and Lao, Burmese, Khmer, then Chinese and Japanese with their marks.
bool is_unspaced(char32_t code) {
  constexpr std::pair<char32_t, char32_t> kRanges[] = {{0xE00, 0xEFF},   {0x1000, 0x109F},  {0x1780, 0x17FF},
                                                       {0x3000, 0x30FF}, {0x3400, 0x9FFF},  {0xF900, 0xFAFF},
                                                       {0xFF01, 0xFF9F}, {0x20000, 0x3FFFF}};
  return std::ranges::any_of(kRanges, [&](const auto& range) { return code >= range.first && code <= range.second; });
}

bool parts_without_space(char32_t before, char32_t after) {
  return (is_unspaced(before) || is_unspaced(after)) && !is_one_of(before, kOpeners) && !is_one_of(after, kOtherMarks);
}

}  // namespace

std::vector<Word> words_of(std::span<const Token> tokens) {
  std::string bytes;
  std::vector<const Token*> owners;  // of each byte
  for (const Token& token : tokens) {
    bytes += token.bytes;
    owners.resize(bytes.size(), &token);
  }

  std::vector<Word> words;
  char32_t before = ' ';
  bool has_spoken = false;
  for (std::size_t at = 0; at < bytes.size();) {
    const auto [code, size] = first_character(std::string_view(bytes).substr(at));
    const Token* first = owners[at];
    const Token* last = owners[at + size - 1];
    if (!is_space(code)) {
      const bool is_joined = at == 0 ? is_unspaced(code) : !is_space(before);
      if (is_space(before) || (first != owners[at - 1] && parts_without_space(before, code))) {
        words.push_back({.start = first->start,
                         .end = first->start,
                         .confidence = std::exp(first->log_probability),
                         .follows_closely = is_joined});
        has_spoken = false;
      }
      Word& word = words.back();
      word.text += code == Character::kReplacement ? "\uFFFD" : bytes.substr(at, size);
      if (is_spoken(code)) {
        if (!std::exchange(has_spoken, true)) word = {word.text, first->start, 0, 1, 0, word.follows_closely};
        word.end = last->end;
        for (const Token* token = first; token <= last; ++token)
          word.confidence = std::min(word.confidence, std::exp(token->log_probability));
      }
    }
    before = code;
    at += size;
  }
  // One token may hold the end of a word and the start of the next.
  for (std::size_t at = 1; at < words.size(); ++at) {
    words[at].start = std::max(words[at].start, words[at - 1].end);
    words[at].end = std::max(words[at].end, words[at].start);
  }
  return words;
}

}  // namespace voxmill::whisper
