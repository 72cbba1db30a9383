#include "cli/verify_command.h"

#include <unistd.h>

#include <optional>

#include "audio/audio_input.h"
#include "cli/displays.h"
#include "cli/verify_report.h"
#include "hub/url.h"
#include "jobs/input.h"
#include "jobs/input_list.h"
#include "jobs/paths.h"
#include "speech/chunker.h"
#include "speech/engine.h"
#include "text/text_file.h"
#include "transcriber/device_notes.h"
#include "transcriber/model_source.h"

namespace voxmill {
namespace {

constexpr std::size_t kReadSamples = 16384;

std::unique_ptr<SampleSource> open_input(const std::string& argument) {
  if (argument == kStandardInputArgument) return open_audio({});
  if (std::error_code ignored; std::filesystem::is_directory(argument, ignored)) {
    throw Error(ErrorCode::not_audio, "is a folder; name one recording");
  }
  const Input input = is_url(argument) ? url_input(argument) : file_input(argument, argument);
  if (input.error) throw Error(*input.error);
  return open_audio(input.audio);
}

// Calls take(samples) until it returns false or the source ends.
template <typename Take>
void read_while(SampleSource& source, const Take& take) {
  std::vector<float> block(kReadSamples);
  while (const std::size_t count = source.read(block)) {
    if (!take(std::span<const float>(block).first(count))) return;
  }
}

// The first chunk, as `transcribe` would cut it.
Excerpt first_speech(SampleSource& source) {
  std::optional<Excerpt> first;
  Chunker chunker = Chunker::usual(
      [&](Chunk chunk) {
        if (!first) first = {std::move(chunk.samples), chunk.times.start(), chunk.times.end()};
      },
      false);
  read_while(source, [&](std::span<const float> samples) {
    chunker.push(samples);
    return !first;
  });
  chunker.finish();
  if (!first) throw Error(ErrorCode::empty_file, "it has no speech; give a recording that has a few seconds of it");
  return *std::move(first);
}

// More than a chunk holds.
std::string first_lines(const std::string& path) {
  constexpr std::size_t kEnough = 65536;
  std::string text;
  TextFile file(path);
  for (; file.peek() != nullptr && text.size() < kEnough; file.skip()) text += *file.peek() + '\n';
  if (text.empty()) throw Error(ErrorCode::empty_file, "it has no text; give a few sentences");
  return text;
}

// Two decoders' samples differ slightly, and that would count as an error of the model.
Excerpt dumped_speech(SampleSource& source, const ActivationDump& dump) {
  const std::span<const float> dumped = dump.samples();
  std::vector<float> recording;
  read_while(source, [&](std::span<const float> samples) {
    recording.insert(recording.end(), samples.begin(), samples.end());
    return recording.size() < dumped.size();
  });
  if (!dump.is_of(recording)) throw Error(ErrorCode::usage, "the dump is of another recording; make one of this");
  return {{dumped.begin(), dumped.end()}, 0, static_cast<double>(dumped.size()) / SampleSource::kSampleRate};
}

}  // namespace

int run(const VerifyCommand& command, Console& console) {
  if (command.input == kStandardInputArgument && ::isatty(STDIN_FILENO) != 0) {
    throw Error(ErrorCode::usage, "standard input is a terminal; pipe a recording in, or name a file");
  }
  require_device(command.model);
  VerifyOptions options{nullptr, [&](std::string_view step) { console.set_status(step); }};
  RecognitionOptions recognition = command.options.recognition;
  std::optional<ActivationDump> dump;
  if (!command.against.empty()) {
    options.dump = &dump.emplace(command.against);
    if (recognition.language.empty()) recognition.language = dump->language();
  }

  VerifyReport report{.input = command.input, .has_dump = dump.has_value()};
  std::string text;
  try {
    if (lower_case_extension(command.input) == ".txt") {
      text = first_lines(command.input);
    } else {
      const std::unique_ptr<SampleSource> source = open_input(command.input);
      report.excerpt = dump ? dumped_speech(*source, *dump) : first_speech(*source);
    }
  } catch (const Error& error) {
    const std::string name = is_url(command.input) ? public_url(command.input) : command.input;
    console.log(fmt::format("error: {}: {}", name, error.what()));
    return 1;
  }

  const ModelAndCheckpoint model = load_with_checkpoint(command.model, command.checkpoint, StepDisplay(console));
  for (const std::string& line : device_warnings(model.loaded, {})) console.log(line);
  report.device = model.loaded.identity.device->name;
  report.gpus = model.loaded.gpus;
  report.model = model.loaded.identity.label();
  report.instruction_set = instruction_set_in_use();
  try {
    const std::vector<float>& samples = report.excerpt.samples;
    const Probe probe = !text.empty() ? text_probe(text)
                        : model.loaded.network->is<SpeakerModel>()
                            ? speaker_probe(samples)
                            : speech_probe(samples, checked_options(model.loaded, recognition));
    report.result = verify(model.loaded, model.checkpoint, probe, options);
  } catch (const Error& error) {
    throw naming_model(error, model.checkpoint.string());
  }
  console.set_status("");
  console.print(command.wants_json ? json_of(report) : table_of(report));
  return report.result.failures.empty() ? 0 : 1;
}

}  // namespace voxmill
