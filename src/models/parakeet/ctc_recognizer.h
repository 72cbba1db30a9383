#pragma once

#include <utility>

#include "models/parakeet/encoder_passes.h"

namespace voxmill::parakeet {

// CTC. The encoder gives every row's best tokens, so a chunk is done as soon as it is encoded.
class CtcRecognizer final : public Recognizer {
 public:
  CtcRecognizer(const Config& config, const Graphs& graphs, std::span<const std::string> pieces, Executor& executor)
      : config_(config), graphs_(graphs), pieces_(pieces), executor_(executor) {}

  void encode(std::span<const ChunkRequest> chunks) override;
  std::vector<Recognized> search() override { return std::exchange(done_, {}); }

 private:
  void recognize(EncoderPass& pass);
  std::vector<Choice> choose(std::size_t first_row, int rows, const PhraseLists& terms) const;

  const Config& config_;
  const Graphs& graphs_;
  std::span<const std::string> pieces_;
  Executor& executor_;
  RowTokens tokens_;
  std::vector<Recognized> done_;
};

// A run of rows with one choice is one token, as sure as the surest of them. `choices` begins at the chunk's first row.
void merge_choices(std::span<const Choice> choices, int blank, Hypothesis& hypothesis);

}  // namespace voxmill::parakeet
