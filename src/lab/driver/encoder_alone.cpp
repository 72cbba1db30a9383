#include <map>

#include "lab/driver/commands.h"
#include "lab/driver/raw_samples.h"
#include "lab/driver/warm_timing.h"
#include "lab/tee_executor.h"
#include "models/speech_model.h"

namespace voxmill::driver {
namespace {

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
