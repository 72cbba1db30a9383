#pragma once

#include "speech/speaker_clusters.h"

namespace voxmill {

// Gives each word the speaker of the piece in which it lies, and drops the pieces. Channels are labelled apart and the
// count is that of all together. Unless they are kept apart, a voice that is heard in several has one label.
void label_speakers(Transcript& transcript, SpeakerCount count, bool keeps_channels_apart);

}  // namespace voxmill
