#pragma once

#include <span>
#include <vector>

#include "graph/backend.h"
#include "graph/network.h"

namespace voxmill {

using Embedding = std::vector<float>;

// Gives a short piece of speech a vector that points the same way for the same voice.
class SpeakerModel : public Network {
 public:
  static constexpr const char* kKind = "a speaker model";

  // At 16 kHz. A piece is padded to the first, and cut to the second.
  static constexpr std::size_t kFewestSamples = 1600;
  static constexpr std::size_t kMostSamples = 32240;

  virtual int rows_for(std::size_t samples) const = 0;

  // One pass. A piece's embedding depends on that piece alone.
  virtual std::vector<Embedding> embed(std::span<const std::span<const float>> pieces, Executor& executor) const = 0;
};

}  // namespace voxmill
