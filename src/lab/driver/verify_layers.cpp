#include "lab/driver/commands.h"
#include "lab/verify.h"
#include "transcript/segments.h"

namespace voxmill::driver {

bool run_verify(const Arguments& arguments) {
  const std::vector<float> samples = arguments.load_clips(2).front();
  const LoadedModel model = arguments.load_model();
  const Verification result =
      verify(model, arguments.paths[1], speech_probe(samples),
             {.on_step = [](std::string_view step) { fmt::print(stderr, "voxmill-core: {}\n", step); }});
  nlohmann::json layers = nlohmann::json::array();
  for (const LayerCheck& layer : result.layers) {
    layers.push_back({{"name", layer.name},
                      {"accumulated", layer.accumulated.decibels},
                      {"alone", layer.alone.decibels},
                      {"passed", layer.passed()}});
  }
  nlohmann::json batches = nlohmann::json::array();
  for (const BatchCheck& batch : result.batches) {
    batches.push_back({{"size", batch.size}, {"excerpts", batch.excerpts}, {"differing", batch.differing}});
  }
  print_json_line({{"precision", name_of(model.identity.precision)},
                   {"failures", result.failures},
                   {"layers", layers},
                   {"batches", batches},
                   {"reference_text", text_of(result.reference.words)},
                   {"device_text", result.device ? text_of(result.device->words) : ""}});
  return result.failures.empty();
}

}  // namespace voxmill::driver
