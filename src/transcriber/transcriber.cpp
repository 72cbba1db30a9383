#include "transcriber/transcriber.h"

#include <utility>

#include "base/cores.h"
#include "models/known_models.h"
#include "models/languages.h"
#include "speech/engine.h"
#include "speech/speaker_labels.h"
#include "transcriber/device_notes.h"
#include "transcriber/model_source.h"
#include "transcriber/saved_tuning.h"
#include "transcriber/speaker_source.h"
#include "transcriber/warnings.h"
#include "transcript/joining.h"

namespace voxmill {
namespace {

// Beyond those that the readers hold.
constexpr int kDownloadsAhead = 8;

Pass text_pass(const TranscribeOptions& options) {
  return [options](Transcript transcript, const std::function<void(Outcome)>& next) {
    try {
      warn_of_other_languages(options.recognition, transcript);
      apply_text_rules(options.rules, options.recognition.key_terms, options.recognition.translate, transcript);
      // After the rules, so that asking for speakers changes no word.
      if (options.wants_speakers()) label_speakers(transcript, options.speakers.value_or(SpeakerCount{}));
      if (!options.audio.keeps_channels_apart) fold_channels(transcript);
      place_warnings(transcript);
    } catch (...) {
      return next(current_error());
    }
    next(std::move(transcript));
  };
}

}  // namespace

Transcriber::Transcriber(const ModelOptions& model, EngineOptions engine, const StepObserver& observer,
                         const Transcriber* beside)
    : prefetcher_(kDownloadsAhead + usable_cores() / 2) {
  if (beside != nullptr) engine.replicas = beside->engine_->pool()->replicas();
  LoadedModel loaded = load_model(model, observer, engine.replicas);
  model_name_ = loaded.identity.name + '@' + loaded.identity.revision;
  takes_language_ = loaded.network->as<SpeechModel>().takes_language();
  device_ = device_text(loaded.gpus);
  std::string tuning_note = apply_saved_tuning(loaded, engine);
  notes_ = device_warnings(loaded, engine);
  if (!tuning_note.empty()) notes_.push_back(std::move(tuning_note));
  const bool is_on_cpu = loaded.gpus.empty();
  engine_ = std::make_unique<Engine>(std::move(loaded), engine, beside != nullptr ? beside->engine_->pool() : nullptr);
  speakers_ = beside != nullptr ? beside->speakers_
                                : std::make_shared<SpeakerSource>(model, is_on_cpu ? engine_->pool() : nullptr);
  if (!model.speaker_model.empty()) open_speaker_model(observer);
}

const std::string& Transcriber::open_speaker_model(const StepObserver& observer, const std::stop_token& stop) {
  return speakers_->open(observer, stop).name();
}

Transcriber::~Transcriber() { prefetcher_.cancel_all(); }

void Transcriber::check_by_name(const ModelOptions& model, const RecognitionOptions& options) {
  if (std::error_code ignored; std::filesystem::exists(model.model, ignored)) return;
  check_known_model(full_model_name(model.model.substr(0, model.model.find('@'))),
                    language_code(options.language).value_or(""), options.translate);
}

void Transcriber::check(const RecognitionOptions& options) const { engine_->check(options); }

Canceller Transcriber::submit(AudioInput input, const TranscribeOptions& options, Listener listener,
                              const Intake& intake) {
  input.options = options.audio;
  Prefetcher::Download download = input.url.empty() ? nullptr : prefetcher_.start(input.url);
  // The source alone then holds `on_decoded`, which so ends with the reading.
  auto open = [input = std::move(input), download = std::move(download)]() mutable {
    if (download) input.file = &download->get();
    return open_audio(std::exchange(input, {}));
  };
  Engine::SpeakerOpener open_speakers;
  if (options.wants_speakers()) open_speakers = [this](const std::stop_token& stop) -> auto& {
      return speakers_->open({}, stop);
    };
  return engine_->submit(std::move(open), options.recognition, after(text_pass(options), std::move(listener)), intake,
                         std::move(open_speakers));
}

EngineLoad Transcriber::load() const { return engine_->load(); }

}  // namespace voxmill
