#include "cli/speed_commands.h"

#include <unistd.h>

#include <algorithm>

#include "jobs/input_list.h"
#include "lab/profile/profile.h"
#include "reports/reports.h"
#include "transcriber/device_notes.h"
#include "transcriber/model_source.h"
#include "transcriber/saved_tuning.h"

namespace voxmill {
namespace {

// The options that change what an hour of audio costs.
std::string work_of(const Study& study) {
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
    std::string note;
    const LoadedModel model = load_tuned([&](Replication wanted) { return subject.load(wanted); }, options, note);
    inputs = subject.inputs_for(model);
    if (!note.empty()) console.log(note);
    for (const std::string& line : device_warnings(model, options)) console.log(line);
  }
  console.set_status("profiling");
  Profile profile = take_profile(
      *device_named(command.model.device),
      [&] {
        return subject.load({options.replicas, options.batch_size});
      },
      options, std::move(inputs));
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
  command.refuse_pipes("tune");
  TuneReport report{.work = work_of(command), .prices = prices_of(command)};
  Subject subject(command, console);
  ReportFile html(command.html, subject.files_and(command.compared));
  if (subject.is_empty()) return 1;

  const LoadedModel model = subject.load({.batch_size = Capacity::kMostChunks});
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
