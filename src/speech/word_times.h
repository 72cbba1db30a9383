#pragma once

#include <span>

#include "speech/chunk.h"

namespace voxmill {

// A model's times are off by up to half a second, and its last word runs on into a pause. This puts each of the
// chunk's pauses between two words, which then end and start with their sound. Times count from the chunk's start.
void fit_to_sound(std::span<Word> words, const Chunk& chunk, bool times_are_rough);

// Moves only the words that reach past a long pause, so that they hide no skipped speech beyond it.
void hold_to_turns(std::span<Word> words, const Chunk& chunk);

}  // namespace voxmill
