#pragma once

#include <vector>

#include "audio/audio_input.h"
#include "base/atomic_file.h"
#include "speech/chunk.h"

namespace voxmill {

// The masked words with the pauses around them, and the speech that a warning names because it gave no sure words.
std::vector<TimeSpan> spans_to_silence(const Transcript& transcript);

// It reads the recording again, and throws if that is no longer the one that was transcribed.
void write_redacted_audio(AudioInput audio, const Transcript& transcript, AtomicFile& file);

}  // namespace voxmill
