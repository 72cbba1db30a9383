#include "speech/checked_options.h"

#include "models/known_models.h"
#include "models/languages.h"

namespace voxmill {

RecognitionOptions checked_options(const LoadedModel& model, RecognitionOptions options) {
  if (options.beam_size < 1 || options.beam_size > RecognitionOptions::kMaxBeamSize) {
    throw Error(ErrorCode::unsupported, "the beam size is {}, but must be from 1 to {}", options.beam_size,
                RecognitionOptions::kMaxBeamSize);
  }
  if (!options.language.empty()) {
    const std::optional<std::string> code = language_code(options.language);
    if (!code) {
      throw Error(ErrorCode::unsupported, "voxmill knows no language '{:.40}'; give a code such as en, de or ja",
                  options.language);
    }
    options.language = *code;
  }
  check_known_model(model.identity.name, options.language, options.translate);
  model.network->as<SpeechModel>().check(options);
  return options;
}

}  // namespace voxmill
