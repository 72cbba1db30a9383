#pragma once

#include <unordered_map>

#include "models/token_classifier.h"

namespace voxmill::bert {

// BERT's cased tokenizer: Wu et al., "Google's Neural Machine Translation System", 2016.
class WordPiece {
 public:
  // Throws bad_model if a special token is missing.
  explicit WordPiece(const std::vector<std::string>& pieces);

  // Each has at most `most_tokens`, with [CLS] and [SEP]. Those names in the text are text like any other.
  std::vector<TextChunk> chunks_of(std::string_view text, std::size_t most_tokens) const;

 private:
  // A character that counts, and where it lies in the text.
  struct Span {
    std::size_t begin, end;
  };

  int special(const char* name) const;
  std::vector<TextToken> pieces_of(std::string_view text, std::span<const Span> word) const;

  std::unordered_map<std::string, int> ids_;
  int unknown_ = 0;
  int first_ = 0;
  int last_ = 0;
};

}  // namespace voxmill::bert
