#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/engine_options.h"
#include "speech/listener.h"
#include "transcriber/model_source.h"
#include "transcriber/options.h"
#include "transcriber/prefetcher.h"

namespace voxmill {

class Engine;
class SideModels;

// Audio in, transcripts out. Chunks of all inputs share the replicas, so inputs finish in any order.
class Transcriber {
 public:
  // Fetches and compiles the model if need be. It shares the replicas' threads of `beside`, if given. Throws Error.
  Transcriber(const ModelOptions& model, EngineOptions engine, const StepObserver& observer,
              const Transcriber* beside = nullptr);

  // Cancels what is unfinished: those listeners get a `cancelled` error.
  ~Transcriber();

  // Throws `unsupported` for what the model's name shows that it cannot do, which may spare a download.
  static void check_by_name(const ModelOptions& model, const RecognitionOptions& options);

  // Throws `unsupported` if the model cannot do this.
  void check(const RecognitionOptions& options) const;

  // NAME@REVISION, which no device or precision changes.
  const std::string& model_name() const { return model_name_; }

  // Has the further models ready that these options need, which the first such input would otherwise wait for. Returns
  // their names, each with a space before it. Throws Error.
  std::string open_side_models(const TranscribeOptions& options, const StepObserver& observer,
                               const std::stop_token& stop = {});

  bool takes_language() const { return takes_language_; }

  // Such as "the CPU", or the GPUs' names.
  const std::string& device() const { return device_; }

  // Lines for the user: whether a saved tuning is in use or was ignored, and warnings about the device.
  const std::vector<std::string>& notes() const { return notes_; }

  // A bad input is reported to the listener, not thrown. See Engine::submit.
  Canceller submit(AudioInput input, const TranscribeOptions& options, Listener listener, const Intake& intake = {});

  EngineLoad load() const;

 private:
  std::string model_name_;
  bool takes_language_ = false;
  std::string device_;
  std::vector<std::string> notes_;
  Prefetcher prefetcher_;
  std::stop_source closing_;
  std::shared_ptr<SideModels> side_models_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace voxmill
