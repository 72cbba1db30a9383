#pragma once

#include "compiler/compiled_model.h"
#include "models/speech_model.h"

namespace voxmill {

// The options with the language as a code. Throws `unsupported` if the model cannot carry them out.
RecognitionOptions checked_options(const LoadedModel& model, RecognitionOptions options);

}  // namespace voxmill
