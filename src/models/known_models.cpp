#include "models/known_models.h"

#include <algorithm>

#include "base/ascii.h"
#include "models/languages.h"

namespace voxmill {
namespace {

constexpr KnownModel kDefault{"nvidia/parakeet-tdt-0.6b-v3", "25 European",
                              "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk", "600M",
                              "CC-BY-4.0"};
constexpr KnownModel kWidest{"openai/whisper-large-v3-turbo", "100", "", "809M", "MIT"};

constexpr KnownModel kModels[] = {
    kDefault,
    {"nvidia/parakeet-ctc-0.6b", "English", "en", "600M", "CC-BY-4.0"},
    {"nvidia/parakeet-ctc-1.1b", "English", "en", "1100M", "CC-BY-4.0"},
    {"nvidia/parakeet-rnnt-0.6b", "English", "en", "600M", "CC-BY-4.0"},
    {"nvidia/parakeet-rnnt-1.1b", "English", "en", "1100M", "CC-BY-4.0"},
    {"openai/whisper-tiny", "99", "", "39M", "Apache-2.0"},
    {"openai/whisper-base", "99", "", "74M", "Apache-2.0"},
    {"openai/whisper-small", "99", "", "244M", "Apache-2.0"},
    {"openai/whisper-medium", "99", "", "769M", "Apache-2.0"},
    {"openai/whisper-large-v2", "99", "", "1550M", "Apache-2.0"},
    {"openai/whisper-large-v3", "100", "", "1550M", "Apache-2.0"},
    kWidest,
    {"openai/whisper-tiny.en", "English", "en", "39M", "Apache-2.0"},
    {"openai/whisper-base.en", "English", "en", "74M", "Apache-2.0"},
    {"openai/whisper-small.en", "English", "en", "244M", "Apache-2.0"},
    {"openai/whisper-medium.en", "English", "en", "769M", "Apache-2.0"},
};

}  // namespace

std::span<const KnownModel> known_models() { return kModels; }

std::string_view model_with_most_languages() { return kWidest.name; }

std::string full_model_name(std::string_view name) {
  const std::string_view revision = name.substr(std::min(name.find('@'), name.size()));
  std::string bare = ascii_lower_case(name.substr(0, name.size() - revision.size()));
  if (bare.starts_with("whisper-")) bare.erase(0, bare.find('-') + 1);
  // As in OpenAI's own package.
  if (bare == "large") bare = "large-v3";
  if (bare == "turbo") bare = "large-v3-turbo";
  if (bare == "parakeet") return std::string(kDefault.name).append(revision);
  if (bare == "campplus") return std::string(kDefaultSpeakerModel).append(revision);
  for (const KnownModel& model : kModels) {
    if (model.name == "openai/whisper-" + bare || model.name == "nvidia/" + bare)
      return std::string(model.name).append(revision);
  }
  return std::string(name);
}

Error lacks_language(std::string_view model, std::string_view code) {
  return {ErrorCode::unsupported, "{} does not know {}; use a model that does, such as -m {}", model,
          language_name(code), is_among(code, kDefault.codes) ? kDefault.name : kWidest.name};
}

Error cannot_translate(std::string_view model) {
  return {ErrorCode::unsupported, "{} cannot translate; use a model that can, such as -m openai/whisper-small", model};
}

void check_known_model(std::string_view name, std::string_view code, bool translate) {
  const KnownModel* model = std::ranges::find(kModels, name, &KnownModel::name);
  if (model == std::end(kModels)) return;
  if (!code.empty() && !model->codes.empty() && !is_among(code, model->codes)) throw lacks_language(name, code);
  if (translate && (!model->codes.empty() || name == kWidest.name)) throw cannot_translate(name);
}

}  // namespace voxmill
