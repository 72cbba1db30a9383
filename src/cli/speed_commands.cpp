#include "cli/speed_commands.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/atomic_file.h"
#include "cli/displays.h"
#include "jobs/input_list.h"
#include "lab/profile/profile.h"
#include "reports/reports.h"
#include "speech/engine.h"
#include "text/text_file.h"
#include "transcriber/device_notes.h"
#include "transcriber/model_source.h"
#include "transcriber/saved_tuning.h"
#include "transcriber/transcriber.h"

namespace voxmill {
namespace {

// All their transcripts are held, and no study of speed needs more.
constexpr std::size_t kMostInputs = 10'000;

// Opened before the work, so that a bad path costs no wait.
class ReportFile {
 public:
  ReportFile(const std::string& path, const std::vector<std::string>& in_use) {
    if (path.empty()) return;
    for (const std::string& other : in_use) {
      if (std::error_code ignored; path == other || std::filesystem::equivalent(path, other, ignored)) {
        throw Error(ErrorCode::usage, "{} is an input or another report; choose another name", path);
      }
    }
    file_.emplace(path);
  }

  template <typename Make>
  void write(const Make& make) {
    if (!file_) return;
    file_->write(make());
    file_->commit();
  }

 private:
  std::optional<AtomicFile> file_;
};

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

// The model and the inputs of a study, and those inputs' failures, each told once.
class Subject {
 public:
  Subject(const SpeedStudy& study, Console& console) : study_(study), console_(console) {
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

  bool is_empty() const { return listed_.empty() && !study_.is_text; }
  bool has_all_failed() const { return failures_.size() >= listed_.size() + unlisted_; }
  int exit_status() const { return failures_.empty() ? 0 : 1; }

  void fail(const std::string& sentence) {
    if (failures_.insert(sentence).second) console_.log("error: " + sentence);
  }

  std::vector<std::string> files_and(const std::string& another) const {
    std::vector<std::string> files = study_.inputs;
    files.insert(files.end(), {study_.model.model, another});
    for (const Input& input : listed_) files.push_back(input.audio.path.value_or(""));
    return files;
  }

  LoadedModel load(int replicas = 0) const { return load_model(study_.model, StepDisplay(console_), replicas); }

  std::vector<TrialInput> inputs_for(const LoadedModel& model) {
    if (study_.is_text) return lines_of(study_.inputs);
    checked_options(model, study_.options.recognition);
    std::vector<TrialInput> inputs;
    for (const Input& input : listed_) {
      const RecognitionOptions options = options_for(input, study_.options).recognition;
      try {
        inputs.push_back(
            {input.label, [audio = input.audio] { return open_audio(audio); }, checked_options(model, options)});
      } catch (const Error& error) {
        fail(naming(input, error).what());
      }
    }
    return inputs;
  }

  std::vector<std::string> failures() const { return {failures_.begin(), failures_.end()}; }

 private:
  const SpeedStudy& study_;
  Console& console_;
  std::vector<Input> listed_;
  std::set<std::string> failures_;
  std::size_t unlisted_ = 0;
};

// The options that change what an hour of audio costs.
std::string work_of(const SpeedStudy& study) {
  return fmt::format("-f {} --beam-size {}{}", study.format, study.options.recognition.beam_size,
                     study.options.audio.keeps_channels_apart ? " --multichannel" : "");
}

std::optional<Prices> prices_of(const TuneCommand& command) {
  if (!command.price_per_hour) return std::nullopt;
  Prices prices{*command.price_per_hour, command.service_price_per_minute};
  if (!command.compared.empty()) prices.other = read_other_machine(command.compared);
  return prices;
}

}  // namespace

int run(const ProfileCommand& command, Console& console) {
  const auto streams = std::ranges::count(command.inputs, kStandardInputArgument);
  if (streams > 1 || (streams == 1 && ::isatty(STDIN_FILENO) != 0)) {
    throw Error(ErrorCode::usage, "standard input must be a recording, and be named once");
  }
  Subject subject(command, console);
  ReportFile html(command.html, subject.files_and(command.trace));
  ReportFile trace(command.trace, subject.files_and(command.html));
  if (subject.is_empty()) return 1;

  // This first load may fetch and compile, which is not part of the profile.
  EngineOptions options = command.engine;
  std::vector<TrialInput> inputs;
  {
    const LoadedModel model = subject.load(options.replicas);
    inputs = subject.inputs_for(model);
    if (const std::string note = apply_saved_tuning(model, options); !note.empty()) console.log(note);
    for (const std::string& line : device_warnings(model, options)) console.log(line);
  }
  console.set_status("profiling");
  Profile profile = take_profile(
      *device_named(command.model.device), [&] { return subject.load(command.engine.replicas); }, options,
      std::move(inputs));
  console.set_status("");
  for (const std::string& failure : profile.failures) subject.fail(failure);
  if (profile.audio_seconds == 0 && subject.exit_status() != 0) return 1;
  profile.failures = subject.failures();
  if (!profile.has_whole_tracks && !(command.trace.empty() && command.html.empty())) {
    console.log("warning: the run is too long for its whole timeline; the figures cover all of it");
  }

  const Document document = document_of(profile);
  console.print(command.wants_json ? json_of(profile) : document.text());
  html.write([&] { return document.html(); });
  trace.write([&] { return trace_of(profile); });
  return subject.exit_status();
}

int run(const TuneCommand& command, Console& console) {
  for (const std::string& input : command.inputs) {
    if (std::error_code ignored; input == kStandardInputArgument || std::filesystem::is_fifo(input, ignored)) {
      throw Error(ErrorCode::usage, "tune reads its input many times, so it cannot take a pipe; name a file");
    }
  }
  TuneReport report{.work = work_of(command), .prices = prices_of(command)};
  Subject subject(command, console);
  ReportFile html(command.html, subject.files_and(command.compared));
  if (subject.is_empty()) return 1;

  const LoadedModel model = subject.load();
  for (const std::string& line : device_warnings(model, {.batch_size = EngineOptions::kMaxBatchSize})) {
    console.log(line);
  }
  if (report.prices && report.prices->other) {
    const OtherMachine& other = *report.prices->other;
    if (other.model != model.identity.label()) {
      console.log(fmt::format("warning: {} is of another model, {}", command.compared, other.model));
    } else if (other.work != report.work) {
      console.log(fmt::format("warning: {} is of other options, {}", command.compared, other.work));
    }
  }
  const TuneObserver observer{
      [&](const std::string& sentence) { subject.fail(sentence); },
      [&](double share) { console.set_status(fmt::format("tuning: {:.0f}% of the budget", 100 * share)); }};
  std::optional<Tuning> tuning = tune(model, subject.inputs_for(model), command.budget_seconds, observer);
  console.set_status("");
  if (!tuning) {
    if (subject.has_all_failed()) return 1;
    subject.fail("the start of the input gave no words, so it shows nothing of speed; give recordings of speech");
    return 1;
  }
  report.tuning = *std::move(tuning);
  try {
    if (report.tuning.sweep.verdict == Verdict::out_of_time && has_saved_tuning(model)) {
      console.log("the sweep did not finish, so the tuning that was saved before stays");
    } else {
      report.saved_in = save_tuning(model, report.tuning.sweep.best());
    }
  } catch (const Error& error) {
    subject.fail(fmt::format("the tuning is not saved: {}", error.what()));
  }

  const Document document = document_of(report);
  console.print(command.wants_json ? json_of(report) : document.text());
  html.write([&] { return document.html(); });
  return subject.exit_status();
}

}  // namespace voxmill
