#pragma once

#include <list>
#include <set>

#include "models/whisper/window.h"

namespace voxmill::whisper {

// Each step is one run of the decoder for all windows, whatever stage each is at.
class WindowRecognizer final : public Recognizer {
 public:
  WindowRecognizer(const Config& config, const Graphs& graphs, const Vocabulary& vocabulary, Executor& executor);

  void encode(std::span<const ChunkRequest> chunks) override;
  std::vector<Recognized> search() override;

 private:
  void encode_into(int slot, std::span<const float> samples);
  void step();

  const Config& config_;
  const Graphs& graphs_;
  const Vocabulary& vocabulary_;
  Executor& executor_;
  DecoderRun run_;

  std::list<Window> windows_;  // oldest first
  std::vector<Window*> asked_;
  std::set<int> free_slots_, free_lanes_;  // the lowest go first, so that the others never take memory
};

}  // namespace voxmill::whisper
