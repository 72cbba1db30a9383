#include "server/served_models.h"

#include "base/ascii.h"
#include "models/known_models.h"
#include "models/languages.h"
#include "server/http/message.h"
#include "server/reply_values.h"

namespace voxmill {
namespace {

bool is_of_deepgram(const std::string& name) { return is_among(family_of(name), "nova enhanced base general"); }

// From before its models had families.
bool is_domain_of_deepgram(const std::string& name) {
  return is_among(family_of(name), "phonecall meeting finance conversationalai voicemail video");
}

bool is_short_whisper_name(const std::string& name) {
  return name.find('/') == std::string::npos && full_model_name(name).starts_with("openai/whisper-");
}

bool is_able(const Transcriber& model, const RecognitionOptions& options) {
  try {
    model.check(options);
    return true;
  } catch (const Error&) {
    return false;
  }
}

nlohmann::json entry_of(const Transcriber& model) {
  const std::string name = bare_name_of(model);
  return {{"id", name},
          {"object", "model"},
          {"created", 0},
          {"owned_by", "voxmill"},
          {"name", name},
          {"canonical_name", name},
          {"architecture", "voxmill"},
          {"version", revision_of(model)},
          {"uuid", uuid_of_name(model.model_name())},
          {"languages", languages_of(model)},
          {"batch", true},
          {"streaming", false},
          {"formatted_output", true}};
}

}  // namespace

std::string family_of(const std::string& name) { return ascii_lower_case(name.substr(0, name.find('-'))); }

std::vector<std::string> languages_of(const Transcriber& model) {
  std::vector<std::string> codes = all_language_codes();
  std::erase_if(codes, [&](const std::string& code) { return !is_able(model, {.language = code}); });
  return codes;
}

std::string bare_name_of(const Transcriber& model) {
  return model.model_name().substr(0, model.model_name().rfind('@'));
}

std::string revision_of(const Transcriber& model) {
  return model.model_name().substr(model.model_name().rfind('@') + 1);
}

Transcriber* ServedModels::find_own(const std::string& name) const {
  for (const auto& model : models_) {
    if (name == model->model_name() || full_model_name(name) == bare_name_of(*model) ||
        ('/' + bare_name_of(*model)).ends_with('/' + name))
      return model.get();
  }
  return nullptr;
}

Transcriber& ServedModels::choose(const std::string& name, const RecognitionOptions& options, bool wants_whisper,
                                  std::span<const std::string> languages) const {
  std::vector<RecognitionOptions> cases(languages.size() + 1, options);
  for (std::size_t at = 0; at < languages.size(); ++at) cases[at + 1].language = languages[at];
  const auto will_do = [&](const Transcriber& model) {
    return std::ranges::all_of(cases, [&](const RecognitionOptions& each) { return is_able(model, each); });
  };
  Transcriber* chosen = find_own(name);
  if (chosen == nullptr) {
    wants_whisper |= is_short_whisper_name(name);
    if (!name.empty() && !is_of_deepgram(name) && !is_domain_of_deepgram(name) && !is_short_whisper_name(name) &&
        !is_among(family_of(name), "whisper gpt")) {
      throw HttpError(404, "model_not_found", "this server has no model of that name; /v1/models lists them", "model");
    }
    for (const auto& model : models_) {
      if (!wants_whisper || !model->takes_language() || !will_do(*model)) continue;
      // One that knows only English would write any other language as that.
      if (!options.language.empty() || languages_of(*model).size() > 1) return *model;
    }
    for (const auto& model : models_) {
      if (will_do(*model)) return *model;
    }
    chosen = models_.front().get();
  }
  for (const RecognitionOptions& each : cases) chosen->check(each);
  return *chosen;
}

std::optional<std::string> ServedModels::warning_for(const std::string& name, const Transcriber& chosen) const {
  const std::string last = ascii_lower_case(name.substr(name.rfind('-') + 1));
  if (find_own(name) != nullptr || last.find_first_not_of("0123456789") == std::string::npos) return std::nullopt;
  if (family_of(name) == "whisper" || is_short_whisper_name(name))
    return bare_name_of(chosen) + " ran, since that Whisper model is not loaded";
  if (!is_domain_of_deepgram(name) && (!is_of_deepgram(name) || is_of_deepgram(last))) return std::nullopt;
  return bare_name_of(chosen) + " ran, which is a general model, not one for that domain";
}

std::string alphabet_warning(const Transcriber& model) {
  return bare_name_of(model) + " is held only to that language's alphabet";
}

Response list_models(const ServedModels& models) {
  nlohmann::json entries = nlohmann::json::array();
  for (const auto& model : models.all()) entries.push_back(entry_of(*model));
  return {.body =
              json_text({{"object", "list"}, {"data", entries}, {"stt", entries}, {"tts", nlohmann::json::array()}})};
}

Response describe_model(const ServedModels& models, const std::string& name_or_uuid) {
  for (const auto& model : models.all()) {
    if (uuid_of_name(model->model_name()) == name_or_uuid) return {.body = json_text(entry_of(*model))};
  }
  return {.body = json_text(entry_of(models.choose(name_or_uuid, {}, false)))};
}

}  // namespace voxmill
