#pragma once

#include "speech/speaker_clusters.h"

namespace voxmill {

// Gives each word the speaker of the piece in which it lies, and drops the pieces. Channels are labelled apart and
// share no speaker, and the count is that of all together.
void label_speakers(Transcript& transcript, SpeakerCount count);

}  // namespace voxmill
