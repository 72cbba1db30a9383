#pragma once

#include <span>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill {

float dot(std::span<const float> a, std::span<const float> b);
std::vector<float> unit_vector(std::vector<float> values);

// Pieces that are taken to be of one voice.
struct VoiceGroup {
  std::vector<float> sum;  // of their embeddings, each times its seconds
  float pieces = 0;
  float seconds = 0;
  float evidence = 0;  // the seconds again, but a piece of under one counts for less, since it says little of its voice

  void add(const SpeechPiece& piece);
  void add(const VoiceGroup& other);
};

// Agglomerative clustering by average cosine. It stops early, so a speaker may have several groups, and gives the
// longest first. It takes a block of pieces at a time, beside the groups so far, so its time is linear.
std::vector<VoiceGroup> link_pieces(std::span<const SpeechPiece> pieces);

}  // namespace voxmill
