#include <fstream>
#include <future>

#include "lab/driver/commands.h"
#include "lab/driver/raw_samples.h"
#include "speech/engine.h"
#include "speech/text_labeller.h"

namespace voxmill::driver {

// Each line is queued by the pass of a recording of its own, so the two networks take turns on the replicas.
bool run_labels(const Arguments& arguments) {
  const std::vector<std::vector<float>> clips = arguments.load_clips(3);
  Engine engine(arguments.load_model(2), {.replicas = arguments.replicas});
  TextLabeller labeller(engine.pool(), arguments.load_model());
  std::vector<std::future<TextLabeller::Labels>> results;
  std::ifstream lines(arguments.paths[1]);
  for (std::string line; std::getline(lines, line);) {
    const auto labels = std::make_shared<std::promise<TextLabeller::Labels>>();
    const auto pass = [&labeller, line, labels](const Transcript&, const auto&) {
      labeller.label(line, [labels](TextLabeller::Labels found) { labels->set_value(std::move(found)); });
    };
    const auto on_failure = [labels](const Outcome& outcome) { labels->set_value(std::get<Error>(outcome)); };
    const std::vector<float>& clip = clips[results.size() % clips.size()];
    results.push_back(labels->get_future());
    engine.submit([&clip] { return open_samples(clip); }, {}, after(pass, {.on_done = on_failure}));
  }
  for (const auto& result : results) result.wait();
  for (auto& result : results) {
    const TextLabeller::Labels labels = result.get();
    if (const auto* error = std::get_if<Error>(&labels)) throw Error(*error);
    nlohmann::json row;
    for (const TextToken& token : std::get<0>(labels)) {
      row["tokens"].push_back(token.id);
      row["labels"].push_back(token.label);
    }
    print_json_line(row);
  }
  return !results.empty();
}

}  // namespace voxmill::driver
