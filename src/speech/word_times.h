#pragma once

#include <span>

#include "speech/chunk.h"

namespace voxmill {

// A model's times are off by up to half a second, and its last word runs on into a pause. This puts each of the
// chunk's pauses between two words, which then end and start with their sound. Times count from the chunk's start.
void fit_to_sound(std::span<Word> words, const Chunk& chunk, bool times_are_rough);

}  // namespace voxmill
