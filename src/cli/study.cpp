#include "cli/study.h"

#include <filesystem>

#include "cli/displays.h"
#include "jobs/input_list.h"
#include "speech/engine.h"
#include "text/text_file.h"
#include "transcriber/device_notes.h"
#include "transcriber/transcriber.h"

namespace voxmill {
namespace {

// All their transcripts are held, and no study needs more.
constexpr std::size_t kMostInputs = 10'000;

std::vector<TrialInput> lines_of(const std::vector<std::string>& paths) {
  std::vector<TrialInput> lines;
  for (const std::string& path : paths) {
    try {
      for (TextFile file(path); file.peek() != nullptr && lines.size() < kMostInputs; file.skip()) {
        lines.push_back({.label = path, .text = *file.peek()});
      }
    } catch (const Error& error) {
      throw Error(error.code(), "{}: {}", path, error.what());
    }
  }
  if (lines.empty()) throw Error(ErrorCode::empty_file, "there is no text; give a few sentences");
  return lines;
}

}  // namespace

void Study::refuse_pipes(const char* command) const {
  for (const std::string& input : inputs) {
    if (std::error_code ignored; input == kStandardInputArgument || std::filesystem::is_fifo(input, ignored)) {
      throw Error(ErrorCode::usage, "{} reads its input many times, so it cannot take a pipe; name a file", command);
    }
  }
}

ReportFile::ReportFile(const std::string& path, const std::vector<std::string>& in_use) {
  if (path.empty()) return;
  for (const std::string& other : in_use) {
    if (std::error_code ignored; path == other || std::filesystem::equivalent(path, other, ignored)) {
      throw Error(ErrorCode::usage, "{} is an input or another report; choose another name", path);
    }
  }
  file_.emplace(path);
}

Subject::Subject(const Study& study, Console& console) : study_(study), console_(console) {
  if (const Device* device = device_named(study.model.device); device != nullptr && !device->why_untimed.empty()) {
    throw Error(ErrorCode::usage, "{}", device->why_untimed);
  }
  require_device(study.model);
  if (study.is_text) return;
  Transcriber::check_by_name(study.model, study.options.recognition);
  visit_inputs(study.inputs, {.raw = study.options.audio.raw}, [&](const Input& input) {
    if (input.error) {
      fail(naming(input, *input.error).what());
    } else {
      listed_.emplace_back(input).audio.options = study.options.audio;
    }
    return listed_.size() <= kMostInputs;
  });
  unlisted_ = failures_.size();
  if (listed_.size() <= kMostInputs) return;
  listed_.pop_back();
  console.log(fmt::format("warning: only the first {} inputs are used", kMostInputs));
}

void Subject::fail(const std::string& sentence) {
  if (failures_.insert(sentence).second) console_.log("error: " + sentence);
}

std::vector<std::string> Subject::files_and(const std::string& another) const {
  std::vector<std::string> files = study_.inputs;
  files.insert(files.end(), {study_.model.model, another});
  for (const Input& input : listed_) files.push_back(input.audio.path.value_or(""));
  return files;
}

LoadedModel Subject::load(Replication wanted) const { return load_model(study_.model, StepDisplay(console_), wanted); }

std::optional<TrialInput> Subject::input_for(const LoadedModel& model, const Input& input) {
  const RecognitionOptions options = options_for(input, study_.options).recognition;
  try {
    return TrialInput{input.label, [audio = input.audio] { return open_audio(audio); },
                      checked_options(model, options)};
  } catch (const Error& error) {
    fail(naming(input, error).what());
    return std::nullopt;
  }
}

std::vector<TrialInput> Subject::inputs_for(const LoadedModel& model) {
  if (study_.is_text) return lines_of(study_.inputs);
  checked_options(model, study_.options.recognition);
  std::vector<TrialInput> inputs;
  for (const Input& input : listed_) {
    if (std::optional<TrialInput> usable = input_for(model, input)) inputs.push_back(*std::move(usable));
  }
  return inputs;
}

}  // namespace voxmill
