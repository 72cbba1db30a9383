#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace voxmill::whisper {

// The text tokens of a byte-level BPE. A token is any run of bytes, so it may hold part of a character.
class Vocabulary {
 public:
  // From the pieces as tokenizer.json spells them, each followed by a space. Throws bad_model unless there are `count`.
  Vocabulary(std::string_view spelled, int count);

  std::string_view bytes_of(int token) const;

  // For a short text: the time grows with the square of its longest word.
  std::vector<int> tokens_of(std::string_view text) const;

 private:
  void add_tokens_of_word(std::string_view word, std::vector<int>& tokens) const;

  std::string bytes_;
  std::vector<std::size_t> starts_{0};  // of each token, and the end of the last

  // Only a prompt needs it.
  mutable std::once_flag indexed_;
  mutable std::unordered_map<std::string_view, int> tokens_;
};

}  // namespace voxmill::whisper
