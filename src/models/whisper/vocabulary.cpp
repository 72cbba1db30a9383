#include "models/whisper/vocabulary.h"

#include <climits>
#include <numeric>

#include "base/error.h"
#include "base/utf8.h"

namespace voxmill::whisper {
namespace {

// A byte that prints is spelled as its own code point. The others take the code points from 256 up, in order.
std::string unprintable_bytes() {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) {
    if (byte <= ' ' || (byte >= 0x7F && byte <= 0xA0) || byte == 0xAD) bytes += static_cast<char>(byte);
  }
  return bytes;
}

enum class Kind { space, letter, digit, other };

// All beyond ASCII count as letters. No token joins their letters to their marks, so the result is the same.
Kind kind_of(unsigned char byte) {
  if (byte == ' ' || (byte >= '\t' && byte <= '\r')) return Kind::space;
  if (byte >= '0' && byte <= '9') return Kind::digit;
  return byte >= 0x80 || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') ? Kind::letter : Kind::other;
}

// Tokens never cross these bounds: an English ending, a run of one kind with the space before it, or other spaces.
std::size_t first_word_size(std::string_view text) {
  for (const std::string_view ending : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
    if (text.starts_with(ending)) return ending.size();
  }
  const std::size_t first = text.size() > 1 && text[0] == ' ' ? 1 : 0;
  const Kind kind = kind_of(text[first]);
  std::size_t end = first + 1;
  while (end < text.size() && kind_of(text[end]) == kind) ++end;
  return kind == Kind::space && end > 1 && end < text.size() ? end - 1 : end;
}

}  // namespace

Vocabulary::Vocabulary(std::string_view spelled, int count) {
  const std::string unprintable = unprintable_bytes();
  while (!spelled.empty()) {
    const Character character = first_character(spelled);
    spelled.remove_prefix(character.size);
    if (character.code == ' ') {
      starts_.push_back(bytes_.size());
    } else if (character.code < 256 + unprintable.size()) {
      bytes_ += character.code < 256 ? static_cast<char>(character.code) : unprintable[character.code - 256];
    } else {
      break;
    }
  }
  if (std::ssize(starts_) != count + 1)
    throw Error(ErrorCode::bad_model, "tokenizer.json does not hold a byte-level vocabulary");
}

std::string_view Vocabulary::bytes_of(int token) const {
  return std::string_view(bytes_).substr(starts_.at(token), starts_.at(token + 1) - starts_[token]);
}

std::vector<int> Vocabulary::tokens_of(std::string_view text) const {
  std::call_once(indexed_, [&] {
    for (int token = 0; token + 1 < std::ssize(starts_); ++token) tokens_.emplace(bytes_of(token), token);
  });
  std::vector<int> tokens;
  while (!text.empty()) {
    const std::size_t size = first_word_size(text);
    add_tokens_of_word(text.substr(0, size), tokens);
    text.remove_prefix(size);
  }
  return tokens;
}

// Tokens are numbered in the order of their merges, so the lowest number stands for the earliest merge.
void Vocabulary::add_tokens_of_word(std::string_view word, std::vector<int>& tokens) const {
  std::vector<std::size_t> bounds(word.size() + 1);
  std::iota(bounds.begin(), bounds.end(), 0);
  const auto token_between = [&](std::size_t first, std::size_t last) {
    const auto found = tokens_.find(word.substr(bounds[first], bounds[last] - bounds[first]));
    return found != tokens_.end() ? found->second : INT_MAX;
  };
  while (true) {
    std::pair<int, std::ptrdiff_t> best{INT_MAX, 0};
    for (std::ptrdiff_t at = 1; at + 1 < std::ssize(bounds); ++at)
      best = std::min(best, {token_between(at - 1, at + 1), at});
    if (best.first == INT_MAX) break;
    bounds.erase(bounds.begin() + best.second);
  }
  for (std::size_t at = 1; at < bounds.size(); ++at) {
    if (tokens.emplace_back(token_between(at - 1, at)) == INT_MAX) {
      throw Error(ErrorCode::unsupported, "the model's vocabulary cannot spell the prompt");
    }
  }
}

}  // namespace voxmill::whisper
