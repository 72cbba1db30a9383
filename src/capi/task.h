#pragma once

#include <voxmill.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "jobs/formats.h"
#include "speech/listener.h"

namespace voxmill::capi {

// A recording's outcome, for any thread to wait for and read. The first outcome stands.
class Task {
 public:
  Task(RowOrigin origin, std::vector<std::string> channel_names)
      : origin_(std::move(origin)), channel_names_(std::move(channel_names)) {}

  void finish(Outcome outcome);

  void note(const InputProgress& progress);
  InputProgress progress();

  void on_cancel(Canceller cancel_work);
  void cancel();

  // Whether it has ended, or its failure as an Error.
  bool wait(double seconds);

  // Both are for a task that has ended well, and last as long as it does.
  const voxmill_transcript& transcript();
  const std::string& rendered(OutputFormat format);

 private:
  RowOrigin origin_;
  std::vector<std::string> channel_names_;

  std::mutex mutex_;
  std::condition_variable ended_;
  Canceller cancel_work_;

  // Apart, because the engine reports under a lock that cancelling takes.
  std::mutex progress_mutex_;
  InputProgress progress_;

  std::optional<Outcome> outcome_;
  std::map<OutputFormat, std::string> rendered_;

  std::string text_;
  std::vector<std::string> speakers_;
  std::vector<voxmill_word> words_;
  std::vector<voxmill_warning> warnings_;
  std::vector<const voxmill_word*> word_list_;
  std::vector<const voxmill_warning*> warning_list_;
  std::optional<voxmill_transcript> view_;
};

}  // namespace voxmill::capi
