#include "models/parakeet/model.h"

#include <algorithm>

#include "base/error.h"
#include "base/json_text.h"
#include "models/known_models.h"
#include "models/parakeet/ctc_recognizer.h"
#include "models/parakeet/encoder.h"
#include "models/parakeet/transducer_recognizer.h"
#include "models/settings.h"
#include "models/writing_systems.h"

namespace voxmill::parakeet {
namespace {

class Model final : public SpeechModel {
 public:
  Model(Config config, std::vector<std::string> pieces, const Module& root, Capacity capacity,
        const std::optional<Fit>& fit)
      : config_(std::move(config)),
        pieces_(std::move(pieces)),
        root_(root),
        graphs_(build_graphs(root, config_, pieces_, capacity, fit)) {}

  const Program& program() const override { return graphs_.program; }
  BatchLimits limits() const override { return graphs_.limits; }
  int rows_for(std::size_t samples) const override { return config_.rows_for(samples); }
  bool detects_language() const override { return false; }
  bool takes_language() const override { return false; }
  BranchedEncoder branched_encoder() const override { return conformer(root_ / "encoder", config_); }

  std::vector<ChunkShape> shapes() const override {
    const Graphs::Encoder& graph = graphs_.encoder;
    std::vector<ChunkShape> shapes(kUsualChunkSamples.size());
    std::ranges::transform(kUsualChunkSamples, shapes.begin(), [&](int samples) {
      return ChunkShape{{graph.sample_space.id, samples},
                        {graph.frame_space.id, config_.frames_for(samples)},
                        {graph.row_space.id, rows_for(samples)}};
    });
    return shapes;
  }

  void check(const RecognitionOptions& options) const override {
    const auto refuse = [](const char* what) {
      throw Error(ErrorCode::unsupported, "Parakeet cannot {}; use a Whisper model, such as -m openai/whisper-small",
                  what);
    };
    if (options.translate) throw cannot_translate("Parakeet");
    if (!options.prompt.empty()) refuse("take a prompt");
    if (options.beam_size > 1) refuse("search with beams");
    // A checkpoint does not say what languages it was taught.
    if (!options.language.empty() && !can_write(pieces_, options.language)) {
      throw lacks_language("this Parakeet", options.language);
    }
  }

  std::unique_ptr<Recognizer> make_recognizer(Executor& executor) const override {
    if (config_.head == Head::ctc) return std::make_unique<CtcRecognizer>(config_, graphs_, pieces_, executor);
    return std::make_unique<TransducerRecognizer>(config_, graphs_, pieces_, executor);
  }

 private:
  Config config_;
  std::vector<std::string> pieces_;
  Module root_;
  Graphs graphs_;
};

}  // namespace

nlohmann::json describe(const std::filesystem::path& folder) {
  const nlohmann::json config = read_model_json(folder / kCheckpointConfig);
  const int size = Settings(config, kCheckpointConfig).integer("vocab_size", 2, kMaxVocabulary);
  return {{"features", read_feature_settings(folder)},
          {"pieces", pieces_of(read_model_json(folder / kCheckpointTokenizer), size)}};
}

std::unique_ptr<Network> build(const nlohmann::json& description, const Module& root, Capacity capacity) {
  Config config = read_config(Settings(description.at("config"), kCheckpointConfig),
                              Settings(description.at("features"), kCheckpointProcessor));
  auto pieces = description.at("pieces").get<std::vector<std::string>>();
  if (std::ssize(pieces) != config.vocabulary_size) throw Error(ErrorCode::bad_model, "its vocabulary is damaged");
  std::optional<Fit> fit;
  if (description.contains(kFitPrefix)) {
    fit = read_fit(Settings(description[kFitPrefix], "its fit"), conformer(root / "encoder", config));
  }
  return std::make_unique<Model>(std::move(config), std::move(pieces), root, capacity, fit);
}

}  // namespace voxmill::parakeet
