#pragma once

// The published models that voxmill can recommend, with the facts of their model cards.

#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace voxmill {

struct KnownModel {
  std::string_view name;
  std::string_view languages;  // in a few words
  std::string_view codes;      // with spaces between; none if the checkpoint lists them itself
  std::string_view parameters;
  std::string_view licence;
};

inline constexpr std::string_view kDefaultSpeakerModel = "iic/speech_campplus_sv_zh_en_16k-common_advanced";

std::span<const KnownModel> known_models();

// "openai/whisper-base" for "base" or "whisper-base". Any other name stays as it is.
std::string full_model_name(std::string_view name);

// The one to try for a language that another lacks.
std::string_view model_with_most_languages();

// `unsupported` errors that name a model that can do it.
Error lacks_language(std::string_view model, std::string_view code);
Error cannot_translate(std::string_view model);

// Throws one of them if `name` is a known model that cannot do this. The code may be empty.
void check_known_model(std::string_view name, std::string_view code, bool translate);

}  // namespace voxmill
