#pragma once

#include <span>
#include <vector>

#include "speech/chunk.h"

namespace voxmill {

struct PieceAudio {
  SpeechPiece piece;
  std::span<const float> samples;  // among the chunk's
};

// Cuts a chunk's words, still timed from its start, into pieces for the speaker model: at every pause and sentence's
// end, which is where nearly all changes of speaker fall, and then in halves until they fit.
std::vector<PieceAudio> pieces_of(std::span<const Word> words, const Chunk& chunk);

// Appends those of the next chunk. Where the two overlap, each keeps its own side of the cut.
void append_pieces(std::vector<SpeechPiece>& pieces, std::vector<SpeechPiece> later, std::optional<double> cut);

}  // namespace voxmill
