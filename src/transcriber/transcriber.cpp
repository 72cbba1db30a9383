#include "transcriber/transcriber.h"

#include <utility>

#include "base/cores.h"
#include "models/known_models.h"
#include "models/languages.h"
#include "speech/engine.h"
#include "speech/speaker_labels.h"
#include "text/redaction/redaction.h"
#include "transcriber/device_notes.h"
#include "transcriber/model_source.h"
#include "transcriber/saved_tuning.h"
#include "transcriber/side_models.h"
#include "transcriber/warnings.h"
#include "transcript/joining.h"

namespace voxmill {
namespace {

// Beyond those that the readers hold.
constexpr int kDownloadsAhead = 8;

// `step` may throw.
Pass pass_of(std::function<void(Transcript&)> step) {
  return [step = std::move(step)](Transcript transcript, const std::function<void(Outcome)>& next) {
    try {
      step(transcript);
    } catch (...) {
      return next(current_error());
    }
    next(std::move(transcript));
  };
}

void finish_text(const TranscribeOptions& options, std::span<const Word> heard, std::span<const NameHint> hints,
                 Transcript& transcript) {
  if (options.rules.redaction) transcript.words = redacted(transcript.words, options.rules.redaction, heard, hints);
  // After the rules, so that asking for speakers changes no word.
  if (options.wants_speakers())
    label_speakers(transcript, options.speakers.value_or(SpeakerCount{}), options.audio.keeps_channels_apart);
  if (!options.audio.keeps_channels_apart) fold_channels(transcript);
  place_warnings(transcript);
}

// What one input's passes share.
struct TextWork {
  TranscribeOptions options;
  NameLabeller* names = nullptr;
  std::vector<Word> heard;
  std::vector<NameHint> hints;
};

Listener with_text_passes(const std::shared_ptr<TextWork>& work, Listener listener) {
  const Pass rewrite = pass_of([work](Transcript& transcript) {
    const TranscribeOptions& options = work->options;
    warn_of_other_languages(options.recognition, transcript);
    if (options.channel_names.size() > 1 && !options.wants_speakers()) warn_of_one_channel(transcript);
    if (options.rules.redaction) work->heard = transcript.words;
    apply_text_rules(options.rules, options.recognition.key_terms, options.recognition.translate, transcript);
  });
  const Pass label = [work](Transcript transcript, const std::function<void(Outcome)>& next) {
    if (work->names == nullptr) return next(std::move(transcript));
    const auto waiting = std::make_shared<Transcript>(std::move(transcript));
    work->names->label(waiting->words, [work, waiting, next](NameLabeller::Hints hints) {
      if (const auto* error = std::get_if<Error>(&hints)) return next(*error);
      work->hints = std::get<0>(std::move(hints));
      next(std::move(*waiting));
    });
  };
  const Pass finish =
      pass_of([work](Transcript& transcript) { finish_text(work->options, work->heard, work->hints, transcript); });
  return after(rewrite, after(label, after(finish, std::move(listener))));
}

}  // namespace

Transcriber::Transcriber(const ModelOptions& model, EngineOptions engine, const StepObserver& observer,
                         const Transcriber* beside)
    : prefetcher_(kDownloadsAhead + usable_cores() / 2) {
  if (beside != nullptr) engine.replicas = beside->engine_->pool()->replicas();
  std::string tuning_note;
  LoadedModel loaded =
      load_tuned([&](Replication wanted) { return load_model(model, observer, wanted); }, engine, tuning_note);
  model_name_ = loaded.identity.versioned_name();
  takes_language_ = loaded.network->as<SpeechModel>().takes_language();
  device_ = device_text(loaded.gpus);

  notes_ = device_warnings(loaded, engine);
  if (!tuning_note.empty()) notes_.push_back(std::move(tuning_note));
  const bool is_on_cpu = loaded.gpus.empty();
  engine_ = std::make_unique<Engine>(std::move(loaded), engine, beside != nullptr ? beside->engine_->pool() : nullptr);
  side_models_ = beside != nullptr ? beside->side_models_
                                   : std::make_shared<SideModels>(model, is_on_cpu ? engine_->pool() : nullptr);
  if (!model.speaker_model.empty()) side_models_->speakers(observer, {});
  if (!model.name_model.empty()) side_models_->names(observer, {});
}

Transcriber::~Transcriber() {
  closing_.request_stop();
  prefetcher_.cancel_all();
}

std::string Transcriber::open_side_models(const TranscribeOptions& options, const StepObserver& observer,
                                          const std::stop_token& stop) {
  std::string names;
  if (options.wants_speakers()) names += ' ' + side_models_->speakers(observer, stop).name();
  if (options.rules.redaction.needs_classifier()) names += ' ' + side_models_->names(observer, stop).name();
  return names;
}

void Transcriber::check_by_name(const ModelOptions& model, const RecognitionOptions& options) {
  if (std::error_code ignored; std::filesystem::exists(model.model, ignored)) return;
  check_known_model(full_model_name(model.model.substr(0, model.model.find('@'))),
                    language_code(options.language).value_or(""), options.translate);
}

void Transcriber::check(const RecognitionOptions& options) const { engine_->check(options); }

Canceller Transcriber::submit(AudioInput input, const TranscribeOptions& options, Listener listener,
                              const Intake& intake) {
  input.options = options.audio;
  if (intake.way != Intake::Way::read_here) input.readers = [&engine = *engine_] { return engine.readers_for_each(); };
  Prefetcher::Download download = input.url.empty() ? nullptr : prefetcher_.start(input.url);
  // The source alone then holds `on_decoded`, which so ends with the reading.
  const auto work = std::make_shared<TextWork>(TextWork{options});
  auto open = [this, work, input = std::move(input), download = std::move(download)]() mutable {
    if (work->options.rules.redaction.needs_classifier()) work->names = &side_models_->names({}, closing_.get_token());
    if (download) input.file = &download->get();
    return open_audio(std::exchange(input, {}));
  };
  Engine::SpeakerOpener open_speakers;
  if (options.wants_speakers()) open_speakers = [this]() -> auto& {
      return side_models_->speakers({}, closing_.get_token());
    };
  return engine_->submit(std::move(open), options.recognition, with_text_passes(work, std::move(listener)), intake,
                         std::move(open_speakers));
}

EngineLoad Transcriber::load() const { return engine_->load(); }

}  // namespace voxmill
