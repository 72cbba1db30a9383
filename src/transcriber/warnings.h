#pragma once

#include "models/recognition_options.h"
#include "transcript/transcript.h"

namespace voxmill {

// Where English was asked for, flags each sentence that the model wrote in another language.
void warn_of_other_languages(const RecognitionOptions& options, Transcript& transcript);

// The last step. It starts each message about a stretch of one channel with its place, and orders those by time.
void place_warnings(Transcript& transcript);

// For a job that names several channels.
void warn_of_one_channel(Transcript& transcript);

}  // namespace voxmill
