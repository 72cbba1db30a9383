#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "runtime/crew.h"
#include "runtime/listener.h"
#include "runtime/sample_source.h"

namespace voxmill {

// Reader threads turn inputs into chunks while the replicas turn chunks into words. Every queue is bounded.
class Engine {
 public:
  // It is called on a reader's thread, and may throw Error.
  using SourceOpener = std::function<std::unique_ptr<SampleSource>()>;

  Engine(LoadedModel model, const EngineOptions& options);

  // Cancels what is unfinished: those listeners get a `cancelled` error.
  ~Engine();

  // Throws `unsupported` if the model cannot do this.
  void check(const RecognitionOptions& options) const;

  // Waits while the queue of inputs is full. Options that the model refuses fail this input alone.
  void submit(SourceOpener open, RecognitionOptions options, Listener listener);

  // Never waits, so the caller must bound what it queues. After a call of the result, at any time, work that has not
  // begun is dropped and the outcome is `cancelled`.
  Canceller enqueue(SourceOpener open, RecognitionOptions options, Listener listener);

  // Reads on the caller's thread, and so behind no other input, and waits. The engine must outlive the call.
  Outcome transcribe(SourceOpener open, RecognitionOptions options, Urgency urgency, const std::stop_token& stop);

  EngineLoad load() const { return crew_->load(); }

 private:
  struct Submission {
    SourceOpener open;
    RecognitionOptions options;
    std::shared_ptr<OpenInput> input;
    Urgency urgency;
  };

  void read_inputs(const std::stop_token& stop);
  void read(const Submission& submission, const std::stop_token& stop);

  // Returns how many samples it had.
  std::size_t read_channel(SampleSource& source, const Submission& submission, RecognitionOptions options,
                           const std::stop_token& stop);

  LoadedModel model_;
  int cores_;
  EngineOptions options_;
  WorkQueue queue_;
  std::unique_ptr<Crew> crew_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Submission> unread_;
  std::vector<std::jthread> readers_;
};

}  // namespace voxmill
