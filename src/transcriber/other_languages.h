#pragma once

#include "models/recognition_options.h"
#include "transcript/transcript.h"

namespace voxmill {

// Where English was asked for, flags each sentence that the model wrote in another language.
void warn_of_other_languages(const RecognitionOptions& options, Transcript& transcript);

}  // namespace voxmill
