#pragma once

#include "models/parakeet/encoder_passes.h"

namespace voxmill::parakeet {

// Greedy search for TDT and for RNN-T, which is TDT with every duration zero. Each step is one call of the joint for
// all unfinished chunks, and one of the predictor for those that spoke.
class TransducerRecognizer final : public Recognizer {
 public:
  TransducerRecognizer(const Config& config, const Graphs& graphs, std::span<const std::string> pieces,
                       Executor& executor)
      : config_(config), graphs_(graphs), pieces_(pieces), executor_(executor) {}

  void encode(std::span<const ChunkRequest> chunks) override;
  std::vector<Recognized> search() override;

 private:
  struct Path {
    Hypothesis hypothesis;
    int slot = 0;  // of its prediction
    int row = 0;
    int tokens_at_row = 0;
    int duration = 0;  // of its next token

    bool has_ended() const { return row >= hypothesis.rows; }
  };

  struct Chunk {
    int first_place = 0;  // among the encoded rows
    PhraseLists terms;
    TermSearch search;
    std::vector<Path> paths;  // one, but for detours to key terms
  };

  struct PathId {
    int chunk, path;
  };

  // The first slots of all chunks lie together, so that the others take no memory until they are used.
  int slot_of(int chunk, int number) const { return number * graphs_.limits.chunks + chunk; }

  void encode(const EncoderPass& pass);
  void search_to_the_ends();
  void predict();
  void choose(std::span<const PathId> paths);
  void advance(int chunk);
  bool take(Path& path, Choice token) const;
  void plan_prediction(Path& path, int token, int slot);

  const Config& config_;
  const Graphs& graphs_;
  std::span<const std::string> pieces_;
  Executor& executor_;

  std::vector<Chunk> batch_;
  int places_used_ = 0;

  // Kept between steps, so that a step without key terms allocates nothing.
  std::vector<PathId> running_;
  std::vector<int> unfinished_, places_, slots_, alphabets_, spoken_, from_slots_, to_slots_;
  RowTokens tokens_;
};

}  // namespace voxmill::parakeet
