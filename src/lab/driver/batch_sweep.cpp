#include <condition_variable>
#include <mutex>
#include <optional>

#include "base/cores.h"
#include "lab/driver/commands.h"
#include "lab/driver/raw_samples.h"
#include "lab/driver/row_count.h"
#include "lab/driver/warm_timing.h"
#include "speech/engine.h"

namespace voxmill::driver {
namespace {

// One engine for the warm-up and the timed run, because what a replica has captured goes with it.
class ClipFeeder {
 public:
  ClipFeeder(const LoadedModel& model, const EngineOptions& options, std::span<const std::vector<float>> clips)
      : clips_(clips), engine_(model, options) {}

  // Transcribes every clip that many times, and throws the first error.
  void feed(int rounds) {
    unfinished_ = rounds * clips_.size();
    for (int round = 0; round < rounds; ++round) {
      for (const std::vector<float>& clip : clips_) {
        engine_.submit([&clip] { return open_samples(clip); }, {},
                       {.on_done = [this](const Outcome& outcome) { finish(outcome); }});
      }
    }
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return unfinished_ == 0; });
    if (error_) throw Error(*error_);
  }

 private:
  void finish(const Outcome& outcome) {
    const std::lock_guard lock(mutex_);
    if (const auto* error = std::get_if<Error>(&outcome); error != nullptr && !error_) error_ = *error;
    if (--unfinished_ == 0) finished_.notify_one();
  }

  std::span<const std::vector<float>> clips_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::size_t unfinished_ = 0;
  std::optional<Error> error_;
  Engine engine_;  // last, so that its threads end first
};

}  // namespace

bool run_sweep(const Arguments& arguments) {
  const std::vector<std::vector<float>> clips = arguments.load_clips();
  double round_seconds = 0;
  for (const std::vector<float>& clip : clips) round_seconds += seconds_of(clip.size());
  RowCount count;
  const LoadedModel model = count.counting(arguments.load_model());

  for (const int size : arguments.batch_sizes_within(model.network->limits())) {
    const EngineOptions options = with_defaults({.replicas = arguments.replicas, .batch_size = size}, usable_cores(),
                                                size, model.usual_replicas());
    ClipFeeder feeder(model, options, clips);
    const int least_rounds = divide_up(arguments.fills * options.replicas * size, static_cast<int>(clips.size()));
    const WarmTiming timing = time_warm(least_rounds, arguments.seconds, [&](int rounds) {
      count.take();
      feeder.feed(rounds);
    });
    print_json_line({{"batch_size", size},
                     {"replicas", options.replicas},
                     {"precision", name_of(model.identity.precision)},
                     {"gpus", model.gpus},
                     {"audio_seconds", timing.rounds * round_seconds},
                     {"seconds", timing.seconds},
                     {"graph_rows", count.take()}});
  }
  return true;
}

}  // namespace voxmill::driver
