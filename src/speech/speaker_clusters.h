#pragma once

#include <span>
#include <vector>

#include "speech/voice_groups.h"

namespace voxmill {

struct SpeakerCount {
  static constexpr int kLimit = 32;

  int least = 1;
  int most = kLimit;

  bool operator==(const SpeakerCount&) const = default;
};

struct SpeakerClusters {
  std::vector<int> speakers;       // by piece
  std::vector<float> confidences;  // by piece
  std::vector<VoiceGroup> voices;  // by speaker
  double fit = 0;                  // the sum of each piece's seconds times its cosine with its speaker

  int count() const { return static_cast<int>(voices.size()); }
};

// Above zero if two groups are taken for one speaker.
float likeness(const VoiceGroup& a, const VoiceGroup& b);

// Tells apart the speakers of one channel's pieces, which are in order. It finds fewer than `count.least` only if there
// are too few pieces. Time and memory are linear in the pieces.
SpeakerClusters cluster_speakers(std::span<const SpeechPiece> pieces, SpeakerCount count);

}  // namespace voxmill
