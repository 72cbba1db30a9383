#include "models/whisper/invented_text.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace voxmill::whisper {
namespace {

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
