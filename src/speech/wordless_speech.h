#pragma once

#include <span>
#include <vector>

#include "speech/chunk.h"

namespace voxmill {

// Times count from the chunk's start.
struct WordlessSpeech {
  TimeSpan gap;               // between the words around it, or the chunk's ends
  TimeSpan voice;             // from the first to the last sound of a voice in it
  bool is_lone_turn = false;  // the model skipped all that lies between two long pauses
  bool is_sure = true;
};

// The gaps between a chunk's words in which a voice sounds. It counts where the detector is sure and there is a
// pitch, which breath and rustle lack. Words whose times are rough get more room.
std::vector<WordlessSpeech> find_wordless_speech(const Chunk& chunk, std::span<const Word> words, bool times_are_rough);

}  // namespace voxmill
