#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include <algorithm>
#include <cmath>
#include "base/cores.h"
#include "lab/driver/commands.h"
#include "lab/driver/raw_samples.h"
#include "lab/driver/row_count.h"
#include "lab/tee_executor.h"
#include "models/speech_model.h"
#include "speech/engine.h"

namespace voxmill::driver {
namespace {

struct WarmTiming {
  int rounds = 0;
  double seconds = 0;
};

// Calls work(rounds) with more and more rounds until it takes long enough, and gives the last call's time. The first
// never counts: it pays for touching memory, choosing algorithms and capturing graphs.
template <typename Work>
WarmTiming time_warm(int least_rounds, double least_seconds, const Work& work) {
  work(least_rounds);
  for (int rounds = least_rounds;;) {
    const double start = wall_seconds();
    work(rounds);
    const double seconds = wall_seconds() - start;
    if (seconds >= least_seconds) return {rounds, seconds};
    rounds = static_cast<int>(std::ceil(rounds * std::min(100.0, 1.2 * least_seconds / seconds)));
  }
}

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

// The same node in every layer has one name: "layers.7.conv" gives "layers.conv".
std::string name_in_any_layer(std::string name) {
  constexpr std::string_view kLayers = "layers.";
  if (const std::size_t at = name.find(kLayers); at != std::string::npos) {
    const std::size_t number = at + kLayers.size();
    name.erase(number, name.find_first_not_of("0123456789.", number) - number);
  }
  return name;
}

// Adds up the device's own times for the nodes. The CPU gives none.
class NodeClock final : public TeeExecutor {
 public:
  NodeClock(const Program& program, Executor& inner) : TeeExecutor(program, {&inner}), inner_(inner) {}

  void run(GraphId graph) override {
    const std::vector<double> times = inner_.run_timed(graph);
    for (std::size_t node = 0; node < times.size(); ++node) {
      seconds_[name_in_any_layer(program_.graphs[graph.id].nodes[node].name)] += times[node];
    }
  }

  const std::map<std::string, double>& seconds() const { return seconds_; }

 private:
  Executor& inner_;
  std::map<std::string, double> seconds_;
};

// As many clips as one pass takes, going round them.
std::vector<ChunkRequest> fullest_pass(const SpeechModel& model, std::span<const std::vector<float>> clips) {
  const BatchLimits limits = model.limits();
  std::vector<ChunkRequest> pass;
  for (int rows = 0; std::ssize(pass) < limits.chunks;) {
    const std::vector<float>& clip = clips[pass.size() % clips.size()];
    rows += model.rows_for(clip.size());
    if (rows > limits.pass_rows) break;
    pass.push_back({pass.size(), clip});
  }
  return pass;
}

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
                     {"fallbacks", arguments.device->fallbacks()},
                     {"graph_rows", count.take()}});
  }
  return true;
}

bool run_encoder(const Arguments& arguments) {
  const std::vector<std::vector<float>> clips = arguments.load_clips();
  const LoadedModel loaded = arguments.load_model();
  const SpeechModel& model = loaded.network->as<SpeechModel>();
  const std::vector<ChunkRequest> pass = fullest_pass(model, clips);
  double pass_seconds = 0;
  for (const ChunkRequest& chunk : pass) pass_seconds += seconds_of(chunk.samples.size());

  ThreadTeam team;
  const std::unique_ptr<Executor> executor = loaded.backend->make_executor(team, {});
  const WarmTiming timing = time_warm(arguments.fills, arguments.seconds, [&](int passes) {
    // Only a search empties a batch, so each pass has a new one.
    for (int done = 0; done < passes; ++done) model.make_recognizer(*executor)->encode(pass);
    executor->finish();
  });
  NodeClock clock(model.program(), *executor);
  model.make_recognizer(clock)->encode(pass);
  print_json_line({{"chunks_in_a_pass", pass.size()},
                   {"audio_seconds", timing.rounds * pass_seconds},
                   {"seconds", timing.seconds},
                   {"node_seconds", clock.seconds()}});
  return true;
}

}  // namespace voxmill::driver
