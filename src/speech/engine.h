#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "compiler/compiled_model.h"
#include "models/speech_model.h"
#include "runtime/replica_pool.h"
#include "speech/listener.h"
#include "speech/open_input.h"
#include "speech/sample_source.h"
#include "speech/speaker_encoder.h"

namespace voxmill {

// The options with the language as a code. Throws `unsupported` if the model cannot carry them out.
RecognitionOptions checked_options(const LoadedModel& model, RecognitionOptions options);

// Reader threads turn inputs into chunks while the replicas turn chunks into words. Every queue is bounded.
class Engine {
 public:
  // It is called on a reader's thread, and may throw Error.
  using SourceOpener = std::function<std::unique_ptr<SampleSource>()>;

  // The same. With one, a transcript comes with its pieces. The encoder must outlive the engine.
  using SpeakerOpener = std::function<SpeakerEncoder&()>;

  // Without a pool it starts its own.
  Engine(LoadedModel model, const EngineOptions& options, std::shared_ptr<ReplicaPool> pool = nullptr);

  // Cancels what is unfinished: those listeners get a `cancelled` error.
  ~Engine();

  // Throws `unsupported` if the model cannot do this.
  void check(const RecognitionOptions& options) const;

  // Options that the model refuses fail this input alone. After a call of the result, at any time, work that has not
  // begun is dropped and the outcome is `cancelled`.
  Canceller submit(SourceOpener open, RecognitionOptions options, Listener listener, const Intake& intake = {},
                   SpeakerOpener open_speakers = nullptr);

  // How many threads may now read one input, which is more than one while there are few.
  int readers_for_each();

  EngineLoad load() const { return replicas_->load(); }
  const std::shared_ptr<ReplicaPool>& pool() const { return replicas_->pool(); }

 private:
  struct Submission {
    SourceOpener open;
    RecognitionOptions options;
    std::shared_ptr<OpenInput> input;
    Intake intake;
    SpeakerOpener open_speakers;
  };

  void read_inputs(const std::stop_token& stop);
  void read(const Submission& submission, const std::stop_token& stop);

  // Returns how many samples it had.
  std::size_t read_channel(SampleSource& source, const Submission& submission, RecognitionOptions options,
                           const std::stop_token& stop);

  LoadedModel model_;
  const SpeechModel& speech_model_;
  std::unique_ptr<ReplicaSet> replicas_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Submission> unread_;
  int reading_cores_ = 0;
  int busy_readers_ = 0;
  std::vector<std::jthread> readers_;
};

}  // namespace voxmill
