#include "transcriber/side_models.h"

namespace voxmill {

// A failure is thrown again for a minute, or every input would wait for the same failed download.
template <typename Model>
Model& SideModels::OnDemand<Model>::open(const std::function<LoadedModel()>& load,
                                         const std::shared_ptr<ReplicaPool>& pool) {
  const std::lock_guard lock(mutex);
  if (model) return *model;
  if (failure && std::chrono::steady_clock::now() < next_try) throw Error(*failure);
  std::string name;
  try {
    const LoadedModel loaded = load();
    name = loaded.identity.name;
    return model.emplace(loaded, pool);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::download_failed) {
      failure = error;
      next_try = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    }
    throw name.empty() ? error : naming_model(error, name);
  }
}

SpeakerEncoder& SideModels::speakers(const StepObserver& observer, const std::stop_token& stop) {
  return speakers_.open([&] { return load_speaker_model(options_, observer, stop); }, pool_);
}

NameLabeller& SideModels::names(const StepObserver& observer, const std::stop_token& stop) {
  const StepObserver stopping = [&](const StepProgress& progress) {
    if (stop.stop_requested()) throw Error(ErrorCode::cancelled, "cancelled");
    if (observer) observer(progress);
  };
  return names_.open([&] { return load_name_model(options_, stopping); }, pool_);
}

}  // namespace voxmill
