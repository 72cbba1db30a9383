#include "models/parakeet/model.h"

#include "base/error.h"
#include "models/parakeet/tdt_recognizer.h"

namespace voxmill::parakeet {
namespace {

class Model final : public SpeechModel {
 public:
  Model(Config config, std::vector<std::string> pieces, const Module& root)
      : config_(std::move(config)), pieces_(std::move(pieces)), graphs_(build_graphs(root, config_)) {}

  const Program& program() const override { return graphs_.program; }
  BatchLimits limits() const override { return kLimits; }
  int rows_for(std::size_t samples) const override { return config_.rows_for(samples); }

  std::unique_ptr<Recognizer> make_recognizer(Executor& executor) const override {
    return std::make_unique<TdtRecognizer>(config_, graphs_, pieces_, executor);
  }

 private:
  Config config_;
  std::vector<std::string> pieces_;
  Graphs graphs_;
};

}  // namespace

std::unique_ptr<SpeechModel> make_model(Config config, std::vector<std::string> pieces, const Module& root) {
  if (std::ssize(pieces) != config.vocabulary_size) throw Error(ErrorCode::bad_model, "its vocabulary is damaged");
  return std::make_unique<Model>(std::move(config), std::move(pieces), root);
}

}  // namespace voxmill::parakeet
