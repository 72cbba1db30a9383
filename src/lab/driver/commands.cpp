#include "lab/driver/commands.h"

#include "lab/driver/raw_samples.h"
#include "lab/trial.h"
#include "speech/voice_model.h"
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

bool run_voices(const Arguments& arguments) {
  const VoiceModel* model = VoiceModel::carried();
  if (model == nullptr) throw Error(ErrorCode::usage, "this core was built without VOXMILL_SILERO_FOLDER");
  ThreadTeam team;
  const std::unique_ptr<Executor> executor = model->backend->make_executor(team, {});
  silero::Stream stream(model->graphs, *executor);
  const auto print = [](const std::vector<float>& probabilities) {
    for (const float probability : probabilities) fmt::print("{}\n", probability);
  };
  const std::unique_ptr<SampleSource> source = open_raw_file(arguments.paths[0]);
  std::vector<float> samples(SampleSource::kSampleRate);
  while (const std::size_t count = source->read(samples)) print(stream.push(std::span(samples).first(count)));
  print(stream.finish());
  return true;
}

bool run_embeddings(const Arguments& arguments) {
  const LoadedModel loaded = arguments.load_model();
  ThreadTeam team;
  const std::unique_ptr<Executor> executor = loaded.backend->make_executor(team, {});
  for (const std::vector<float>& clip : arguments.load_clips())
    print_json_line(loaded.network->as<SpeakerModel>().embed(std::array{std::span(clip)}, *executor).front());
  return true;
}

}  // namespace voxmill::driver
