#pragma once

#include "models/parakeet/graphs.h"
#include "models/parakeet/words.h"

namespace voxmill::parakeet {

// Greedy search for a token-and-duration transducer. Each step is one call of the joint for all unfinished chunks, and
// one of the predictor for those that spoke. A chunk's slot is its number in the batch.
class TdtRecognizer final : public Recognizer {
 public:
  TdtRecognizer(const Config& config, const Graphs& graphs, std::span<const std::string> pieces, Executor& executor)
      : config_(config), graphs_(graphs), pieces_(pieces), executor_(executor) {}

  void encode(std::span<const ChunkRequest> chunks) override;
  std::vector<Recognized> search() override;

 private:
  struct Hypothesis {
    std::size_t ticket = 0;
    int first_place = 0;  // among the encoded rows
    int rows = 0;
    double seconds = 0;
    int row = 0;
    int tokens_at_row = 0;
    std::vector<Token> tokens;
  };

  void predict(std::span<const int> from_slots);
  void choose();
  void advance(int slot, int token, float log_probability, int duration);

  const Config& config_;
  const Graphs& graphs_;
  std::span<const std::string> pieces_;
  Executor& executor_;

  std::vector<Hypothesis> batch_;
  int places_used_ = 0;

  // Kept between steps, so that a step allocates nothing.
  std::vector<int> unfinished_, places_, speakers_, spoken_;
};

}  // namespace voxmill::parakeet
