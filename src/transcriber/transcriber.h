#pragma once

#include <memory>
#include <string>
#include <vector>

#include "audio/audio_input.h"
#include "models/recognition_options.h"
#include "runtime/engine_load.h"
#include "runtime/engine_options.h"
#include "runtime/listener.h"
#include "text/rules/text_rules.h"
#include "transcriber/model_options.h"
#include "transcriber/prefetcher.h"

namespace voxmill {

class Engine;

// All that a user may ask for one recording.
struct Wishes {
  AudioOptions audio;
  RecognitionOptions recognition;
  TextRules rules;
};

// Audio in, transcripts out. Chunks of all inputs share the replicas, so inputs finish in any order.
class Transcriber {
 public:
  // Fetches and compiles the model if need be. Throws Error.
  Transcriber(const ModelOptions& model, EngineOptions engine, const StepObserver& observer);

  // Cancels what is unfinished: those listeners get a `cancelled` error.
  ~Transcriber();

  // Throws `unsupported` for what the model's name shows that it cannot do, which may spare a download.
  static void check_by_name(const ModelOptions& model, const RecognitionOptions& options);

  // Throws `unsupported` if the model cannot do this.
  void check(const RecognitionOptions& options) const;

  // NAME@REVISION, which no device or precision changes.
  const std::string& model_name() const { return model_name_; }

  bool takes_language() const { return takes_language_; }

  // Such as "the CPU", or the GPUs' names.
  const std::string& device() const { return device_; }

  // Lines for the user: whether a saved tuning is in use or was ignored, and warnings about the device.
  const std::vector<std::string>& notes() const { return notes_; }

  // Waits while the queue of inputs is full. A bad input is reported to the listener, not thrown.
  void submit(AudioInput input, RecognitionOptions options, TextRules rules, Listener listener);

  // For a file or bytes. See Engine::enqueue.
  Canceller enqueue(AudioInput input, const Wishes& wishes, Listener listener);

  // Reads all of an open file on the caller's thread, and waits for its words. Throws Error.
  // `on_decoded` is that of AudioInput, and is destroyed once the reading ends.
  Transcript transcribe(const FileDescriptor& file, const Wishes& wishes, Urgency urgency, const std::stop_token& stop,
                        std::function<void(double)> on_decoded);

  EngineLoad load() const;

 private:
  std::string model_name_;
  bool takes_language_ = false;
  std::string device_;
  std::vector<std::string> notes_;
  Prefetcher prefetcher_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace voxmill
