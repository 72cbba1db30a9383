#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "speech/speaker_encoder.h"
#include "transcriber/model_source.h"
#include "transcriber/name_labeller.h"

namespace voxmill {

// The small models beside a recogniser. Each is opened when it is first needed, so that nobody fetches one in vain.
class SideModels {
 public:
  // Without a pool, each starts its own.
  SideModels(ModelOptions options, std::shared_ptr<ReplicaPool> pool)
      : options_(std::move(options)), pool_(std::move(pool)) {}

  // For any thread. Both throw Error.
  SpeakerEncoder& speakers(const StepObserver& observer, const std::stop_token& stop);
  NameLabeller& names(const StepObserver& observer, const std::stop_token& stop);

 private:
  template <typename Model>
  struct OnDemand {
    Model& open(const std::function<LoadedModel()>& load, const std::shared_ptr<ReplicaPool>& pool);

    std::mutex mutex;
    std::optional<Error> failure;
    std::chrono::steady_clock::time_point next_try;
    std::optional<Model> model;
  };

  ModelOptions options_;
  std::shared_ptr<ReplicaPool> pool_;
  OnDemand<NameLabeller> names_;  // the last pieces of speech give it work, so it ends last
  OnDemand<SpeakerEncoder> speakers_;
};

}  // namespace voxmill
