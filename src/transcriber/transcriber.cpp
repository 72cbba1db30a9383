#include "transcriber/transcriber.h"

#include "models/known_models.h"
#include "models/languages.h"
#include "runtime/engine.h"
#include "transcriber/model_source.h"
#include "transcriber/saved_tuning.h"

namespace voxmill {

Transcriber::Transcriber(const ModelOptions& model, EngineOptions engine, const StepObserver& observer) {
  LoadedModel loaded = load_model(model, observer);
  tuning_note_ = apply_saved_tuning(loaded.identity, engine);
  engine_ = std::make_unique<Engine>(std::move(loaded), engine);
}

Transcriber::~Transcriber() = default;

void Transcriber::check_by_name(const ModelOptions& model, const RecognitionOptions& options) {
  if (std::error_code ignored; std::filesystem::exists(model.model, ignored)) return;
  check_known_model(model.model.substr(0, model.model.find('@')), language_code(options.language).value_or(""),
                    options.translate);
}

void Transcriber::check(const RecognitionOptions& options) const { engine_->check(options); }

void Transcriber::submit(AudioInput input, RecognitionOptions options, Listener listener) {
  engine_->submit([input = std::move(input)] { return open_audio(input); }, std::move(options), std::move(listener));
}

}  // namespace voxmill
