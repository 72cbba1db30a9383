#include "models/whisper/words.h"

#include <algorithm>
#include <cmath>
#include <set>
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

// On hold music, whisper-base's first token has at most 0.17. That of hard speech can have less, but there a mark has
// under 0.1, and a loop sets in only after some words.
constexpr double kUnsureFirstToken = 0.25;
constexpr double kPossibleAnnotation = 0.1;
constexpr double kLikelyAnnotation = 0.4;
constexpr std::size_t kFewTokens = 12;

bool opens_annotation(std::string_view bytes) {
  if (bytes.starts_with(' ')) bytes.remove_prefix(1);
  return std::ranges::any_of(std::initializer_list<std::string_view>{"[", "(", "*", "\xE2\x99", "\xF0\x9F"},
                             [&](std::string_view opener) { return bytes.starts_with(opener); });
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

double annotation_probability(std::span<const Choice> first_tokens, const Vocabulary& vocabulary, int end_token) {
  double total = 0;
  for (const auto [token, log_probability] : first_tokens) {
    if (token == end_token || (token < end_token && opens_annotation(vocabulary.bytes_of(token)))) {
      total += std::exp(log_probability);
    }
  }
  return total;
}

bool is_sure_start(float log_probability) { return std::exp(log_probability) > kUnsureFirstToken; }

bool is_invented(const Hypothesis& text, bool is_improbable, double annotation_probability) {
  if (text.tokens.empty() || is_sure_start(text.log_probabilities[0])) return false;
  if (is_improbable) return annotation_probability > kPossibleAnnotation;
  const bool says_little = std::set(text.tokens.begin(), text.tokens.end()).size() < kFewTokens;
  return says_little && (annotation_probability > kLikelyAnnotation || repeats_itself(text.tokens));
}

}  // namespace voxmill::whisper
