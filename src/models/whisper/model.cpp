#include "models/whisper/model.h"

#include "models/known_models.h"
#include "models/whisper/recognizer.h"

namespace voxmill::whisper {
namespace {

class Model final : public SpeechModel {
 public:
  Model(Config config, const Module& root, Capacity capacity)
      : config_(std::move(config)),
        vocabulary_(config_.pieces, config_.tokens.end),
        graphs_(build_graphs(root, config_, capacity)) {}

  const Program& program() const override { return graphs_.program; }
  BatchLimits limits() const override { return graphs_.limits; }
  int rows_for(std::size_t /*samples*/) const override { return kWindowRows; }
  bool detects_language() const override { return config_.fixed_language.empty(); }
  bool takes_language() const override { return true; }

  // Whisper is less sure of all that it writes, and each try costs a whole window.
  RetryPolicy retry_policy() const override {
    return {.rounds = 1, .most_retries = 3, .least_confidence = 0.5, .has_rough_times = true, .window_seconds = 30};
  }

  std::vector<ChunkShape> shapes() const override {
    const Graphs::Encoder& graph = graphs_.encoder;
    return {{{graph.sample_space.id, kMaxChunkSamples},
             {graph.heard_space.id, kWindowFrames},
             {graph.frame_space.id, kWindowFrames},
             {graph.row_space.id, kWindowRows}}};
  }

  void check(const RecognitionOptions& options) const override {
    const std::string& code = options.language;
    if (!code.empty() && code != "en" && !config_.tokens.languages.contains(code)) {
      throw lacks_language("this Whisper", code);
    }
    // turbo has the token for it but was not trained on it, and answers in the language spoken.
    const bool is_turbo = config_.encoder.layers == 32 && config_.decoder.layers == 4;
    if (options.translate && (is_turbo || config_.tokens.languages.empty())) throw cannot_translate("this Whisper");
    prompt_tokens(options.prompt, config_, vocabulary_);
  }

  std::unique_ptr<Recognizer> make_recognizer(Executor& executor) const override {
    return std::make_unique<WindowRecognizer>(config_, graphs_, vocabulary_, executor);
  }

 private:
  Config config_;
  Vocabulary vocabulary_;
  Graphs graphs_;
};

}  // namespace

std::unique_ptr<Network> build(const nlohmann::json& description, const Module& root, Capacity capacity) {
  return std::make_unique<Model>(read_config(description), root, capacity);
}

}  // namespace voxmill::whisper
