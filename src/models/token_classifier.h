#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/backend.h"
#include "graph/network.h"

namespace voxmill {

struct TextToken {
  int id = 0;
  std::size_t begin = 0;  // its bytes in the text; a chunk's first and last token have none
  std::size_t end = 0;
  int label = 0;
  float confidence = 0;

  bool operator==(const TextToken&) const = default;
};

using TextChunk = std::vector<TextToken>;

// Gives each token of a text a label, such as that of a person's name.
class TokenClassifier : public Network {
 public:
  static constexpr const char* kKind = "a token classifier";

  // At least one. A text that is too long for the model is cut between words. Each token is a row.
  virtual std::vector<TextChunk> chunks_of(std::string_view text) const = 0;

  // One pass, which fills in the labels. A chunk's depend on that chunk alone.
  virtual void classify(std::span<TextChunk* const> chunks, Executor& executor) const = 0;

  virtual std::span<const std::string> labels() const = 0;
};

}  // namespace voxmill
