#include "transcriber/transcriber.h"

#include "runtime/engine.h"
#include "transcriber/model_source.h"

namespace voxmill {

Transcriber::Transcriber(const ModelOptions& model, const EngineOptions& engine, const StepObserver& observer)
    : engine_(std::make_unique<Engine>(load_model(model, observer), engine)) {}

Transcriber::~Transcriber() = default;

void Transcriber::check(const RecognitionOptions& options) const { engine_->check(options); }

void Transcriber::submit(AudioInput input, RecognitionOptions options, Listener listener) {
  engine_->submit([input = std::move(input)] { return open_audio(input); }, std::move(options), std::move(listener));
}

}  // namespace voxmill
