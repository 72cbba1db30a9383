#include "transcriber/transcriber.h"

#include <utility>

#include "base/cores.h"
#include "models/known_models.h"
#include "models/languages.h"
#include "runtime/engine.h"
#include "transcriber/device_notes.h"
#include "transcriber/model_source.h"
#include "transcriber/other_languages.h"
#include "transcriber/saved_tuning.h"
#include "transcript/turns.h"
#include "transcript/warnings.h"

namespace voxmill {
namespace {

// Beyond those that the readers hold.
constexpr int kDownloadsAhead = 8;

void finish_transcript(const Wishes& wishes, Transcript& transcript) {
  warn_of_other_languages(wishes.recognition, transcript);
  apply_text_rules(wishes.rules, wishes.recognition.key_terms, wishes.recognition.translate, transcript);
  if (!wishes.audio.keeps_channels_apart) fold_channels(transcript);
  place_warnings(transcript);
}

Listener finishing(Wishes wishes, Listener listener) {
  listener.on_done = [wishes = std::move(wishes), on_done = std::move(listener.on_done)](Outcome outcome) {
    try {
      if (auto* transcript = std::get_if<Transcript>(&outcome)) finish_transcript(wishes, *transcript);
    } catch (...) {
      outcome = current_error();
    }
    on_done(std::move(outcome));
  };
  return listener;
}

}  // namespace

Transcriber::Transcriber(const ModelOptions& model, EngineOptions engine, const StepObserver& observer)
    : prefetcher_(kDownloadsAhead + usable_cores() / 2) {
  LoadedModel loaded = load_model(model, observer, engine.replicas);
  model_name_ = loaded.identity.name + '@' + loaded.identity.revision;
  takes_language_ = loaded.model->takes_language();
  device_ = device_text(loaded.gpus);
  std::string tuning_note = apply_saved_tuning(loaded, engine);
  notes_ = device_warnings(loaded, engine);
  if (!tuning_note.empty()) notes_.push_back(std::move(tuning_note));
  engine_ = std::make_unique<Engine>(std::move(loaded), engine);
}

Transcriber::~Transcriber() { prefetcher_.cancel_all(); }

void Transcriber::check_by_name(const ModelOptions& model, const RecognitionOptions& options) {
  if (std::error_code ignored; std::filesystem::exists(model.model, ignored)) return;
  check_known_model(full_model_name(model.model.substr(0, model.model.find('@'))),
                    language_code(options.language).value_or(""), options.translate);
}

void Transcriber::check(const RecognitionOptions& options) const { engine_->check(options); }

void Transcriber::submit(AudioInput input, RecognitionOptions options, TextRules rules, Listener listener) {
  listener = finishing({input.options, options, std::move(rules)}, std::move(listener));
  Prefetcher::Download download = input.url.empty() ? nullptr : prefetcher_.start(input.url);
  auto open = [input = std::move(input), download = std::move(download)] {
    return open_audio(input, download ? &download->get() : nullptr);
  };
  engine_->submit(std::move(open), std::move(options), std::move(listener));
}

Canceller Transcriber::enqueue(AudioInput input, const Wishes& wishes, Listener listener) {
  input.options = wishes.audio;
  return engine_->enqueue([input = std::move(input)] { return open_audio(input); }, wishes.recognition,
                          finishing(wishes, std::move(listener)));
}

Transcript Transcriber::transcribe(const FileDescriptor& file, const Wishes& wishes, Urgency urgency,
                                   const std::stop_token& stop, std::function<void(double)> on_decoded) {
  ::lseek(file.get(), 0, SEEK_SET);
  const auto open = [&] {
    return open_audio({.options = wishes.audio, .on_decoded = std::exchange(on_decoded, nullptr)}, &file);
  };
  Outcome outcome = engine_->transcribe(open, wishes.recognition, urgency, stop);
  if (const Error* error = std::get_if<Error>(&outcome)) throw *error;
  Transcript transcript = std::get<Transcript>(std::move(outcome));
  finish_transcript(wishes, transcript);
  return transcript;
}

EngineLoad Transcriber::load() const { return engine_->load(); }

}  // namespace voxmill
