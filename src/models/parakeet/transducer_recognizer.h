#pragma once

#include "models/parakeet/hypothesis.h"

namespace voxmill::parakeet {

// Greedy search for TDT and for RNN-T, which is TDT with every duration zero. Each step is one call of the joint for
// all unfinished chunks, and one of the predictor for those that spoke. A chunk's slot is its number in the batch.
class TransducerRecognizer final : public Recognizer {
 public:
  TransducerRecognizer(const Config& config, const Graphs& graphs, std::span<const std::string> pieces,
                       Executor& executor)
      : config_(config), graphs_(graphs), pieces_(pieces), executor_(executor) {}

  void encode(std::span<const ChunkRequest> chunks) override;
  std::vector<Recognized> search() override;

 private:
  struct Slot {
    Hypothesis hypothesis;
    int first_place = 0;  // among the encoded rows
    int row = 0;
    int tokens_at_row = 0;

    bool is_done() const { return row >= hypothesis.rows; }
  };

  void predict(std::span<const int> from_slots);
  void choose();
  void advance(int slot, Choice token, int duration);

  const Config& config_;
  const Graphs& graphs_;
  std::span<const std::string> pieces_;
  Executor& executor_;

  std::vector<Slot> batch_;
  int places_used_ = 0;

  // Kept between steps, so that a step allocates nothing.
  std::vector<int> unfinished_, places_, alphabets_, speakers_, spoken_;
  std::vector<Choice> tokens_;
};

}  // namespace voxmill::parakeet
