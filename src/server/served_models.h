#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/http/message.h"
#include "transcriber/transcriber.h"

namespace voxmill {

// The models that a server has loaded. The first is the default.
class ServedModels {
 public:
  void add(std::unique_ptr<Transcriber> model) { models_.push_back(std::move(model)); }
  const std::vector<std::unique_ptr<Transcriber>>& all() const { return models_; }

  // The model of that name. A hosted model's name, or none, gets the first that can do what is asked, and
  // by preference a Whisper if one is wanted. It knows all the `languages` that may be spoken. Throws HttpError or
  // Error.
  Transcriber& choose(const std::string& name, const RecognitionOptions& options, bool wants_whisper,
                      std::span<const std::string> languages = {}) const;

  // For a hosted name that promises more than `chosen` is, such as nova-3-medical or whisper-large.
  std::optional<std::string> warning_for(const std::string& name, const Transcriber& chosen) const;

 private:
  Transcriber* find_own(const std::string& name) const;

  std::vector<std::unique_ptr<Transcriber>> models_;
};

// "nova" for nova-3-medical.
std::string family_of(const std::string& name);

// What becomes of a language that a model cannot be told.
std::string alphabet_warning(const Transcriber& model);

// The codes that it accepts.
std::vector<std::string> languages_of(const Transcriber& model);

// The two sides of NAME@REVISION.
std::string bare_name_of(const Transcriber& model);
std::string revision_of(const Transcriber& model);

// Deepgram and OpenAI share these routes, so a reply has the fields of both.
Response list_models(const ServedModels& models);
Response describe_model(const ServedModels& models, const std::string& name_or_uuid);

}  // namespace voxmill
