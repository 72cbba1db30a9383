#include "lab/driver/commands.h"

#include "lab/driver/raw_samples.h"
#include "lab/trial.h"
#include "transcript/segments.h"

namespace voxmill::driver {

bool run_compile(const Arguments& arguments) {
  const std::filesystem::path checkpoint = arguments.paths[0];
  try {
    compile_checkpoint(checkpoint, {checkpoint.filename(), "local", arguments.precisions.front(), arguments.device},
                       arguments.paths[1], {}, arguments.compile_options);
  } catch (const Error& error) {
    throw naming_model(error, arguments.paths[0]);
  }
  return true;
}

bool run_transcribe(const Arguments& arguments) {
  std::vector<TrialInput> inputs;
  for (const std::string& path : std::span(arguments.paths).subspan(1)) {
    inputs.push_back({path, [&path] { return open_raw_file(path); }});
  }
  const Trial trial = run_trial(arguments.load_model(), {.replicas = arguments.replicas}, inputs);
  for (const Outcome& outcome : trial.outcomes) {
    if (const auto* transcript = std::get_if<Transcript>(&outcome)) fmt::print("{}\n", text_of(transcript->words));
  }
  const std::vector<std::string> failures = failures_of(trial, inputs);
  for (const std::string& failure : failures) fmt::print(stderr, "voxmill-core: {}\n", failure);
  return failures.empty();
}

}  // namespace voxmill::driver
