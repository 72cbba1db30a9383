#pragma once

// Which of a file's audio tracks are heard.

#include <span>
#include <string>
#include <vector>

#include "audio/ffmpeg.h"

namespace voxmill {

struct AudioTrack {
  int number = 1;           // among the audio tracks, from 1
  std::string why_unheard;  // empty unless it is an alternative to the main track, or cannot be decoded
};

bool is_audio(const AVStream* stream);

// The track of that number, or for 0 the one that a player would choose. Null if there is none.
AVStream* audio_track(std::span<AVStream*> streams, int number);

// Recorders put each microphone in a track of its own, while films hold the same talk in several languages.
std::vector<AudioTrack> tracks_in(std::span<AVStream*> streams);

}  // namespace voxmill
