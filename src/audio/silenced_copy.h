#pragma once

#include <span>

#include "audio/audio_input.h"
#include "base/atomic_file.h"
#include "speech/chunk.h"

namespace voxmill {

// Writes the range of a recording that was heard as WAV, at its own rate and with the channels of every track that was
// heard. All are silent within the spans, which are in order of their starts. Returns its seconds.
double write_silenced_copy(const AudioInput& input, std::span<const TimeSpan> spans, AtomicFile& file);

}  // namespace voxmill
