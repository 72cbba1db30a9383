#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "graph/backend.h"
#include "transcript/transcript.h"

namespace voxmill {

// The most samples that a model is given at once: 30 s at 16 kHz.
inline constexpr int kMaxChunkSamples = 480000;

// In rows of the encoder's output.
struct BatchLimits {
  int pass_rows = 0;   // encoded at once; the longest chunk fits
  int batch_rows = 0;  // encoded and waiting for the search
  int chunks = 0;      // searched together
};

// One replica's batch. A chunk's words depend on its samples alone.
class Recognizer {
 public:
  virtual ~Recognizer() = default;

  // Adds chunks to the batch.
  virtual void encode(std::span<const std::span<const float>> chunks) = 0;

  // Empties the batch, and gives each chunk's words in the order of encoding, timed from the chunk's start.
  virtual std::vector<std::vector<Word>> search() = 0;
};

class SpeechModel {
 public:
  virtual ~SpeechModel() = default;

  virtual const Program& program() const = 0;
  virtual BatchLimits limits() const = 0;
  virtual int rows_for(std::size_t samples) const = 0;
  virtual std::unique_ptr<Recognizer> make_recognizer(Executor& executor) const = 0;
};

}  // namespace voxmill
