#include "cli/compile_command.h"

#include <utility>

#include "cli/displays.h"
#include "fit/search.h"
#include "jobs/eval_rows.h"
#include "reports/fit_report.h"

namespace voxmill {
namespace {

std::vector<fit::Recording> recordings_of(Subject& subject, const LoadedModel& model) {
  std::vector<fit::Recording> recordings;
  for (const Input& input : subject.listed()) {
    try {
      std::optional<std::string> text = text_under(input.origin, "text");
      if (text && text->find_first_not_of(" \t\r\n") == std::string::npos) text.reset();
      if (auto usable = subject.input_for(model, input)) {
        recordings.push_back({input.label, input.audio, usable->options, std::move(text)});
      }
    } catch (const Error& error) {
      subject.fail(naming(input, error).what());
    }
  }
  return recordings;
}

int run_fit(const CompileCommand& command, Console& console) {
  command.refuse_pipes("a fit");
  // Whatever the file is for, it is fitted and checked on this CPU.
  Study on_cpu = static_cast<const Study&>(command);
  on_cpu.model = {command.model.model, "cpu"};
  Subject subject(on_cpu, console);
  ReportFile html(command.html, subject.files_and(command.output));
  const ReportFile is_writable(command.output, subject.files_and(command.html));
  if (subject.is_empty()) return 1;

  const std::filesystem::path checkpoint = checkpoint_to_compile(command.model, command.output, StepDisplay(console));
  const LoadedModel published = subject.load();
  std::string last_step;
  const fit::Observer observer{[&](const std::string& sentence) { subject.fail(sentence); },
                               [&](std::string_view step, double share) {
                                 if (std::exchange(last_step, step) != step) console.log(step);
                                 console.set_status(fmt::format("{}: {:.0f}%", step, 100 * share));
                               }};
  fit::Result result = fit::fit_model(published, checkpoint, recordings_of(subject, published),
                                      {command.most_change, command.most_wer_rise}, observer);
  console.set_status("");
  result.report.model = published.identity.label();
  if (result.form) {
    result.report.model = compile_model(command.model, command.output, StepDisplay(console), &*result.form);
    console.log(fmt::format("compiled {} into {}", result.report.model, command.output));
  } else {
    subject.fail(
        "no form stayed within the limits, so nothing was written; give more recordings of one kind, or "
        "allow more with --max-change");
  }
  const Document document = document_of(result.report, command.price_per_hour);
  console.print(command.wants_json ? json_of(result.report, command.price_per_hour) : document.text());
  html.write([&] { return document.html(); });
  return subject.exit_status();
}

}  // namespace

int run(const CompileCommand& command, Console& console) {
  if (!command.inputs.empty()) return run_fit(command, console);
  if (!command.emit_folder.empty()) {
    emit_model(command.model, command.emit_folder, StepDisplay(console));
    console.log(fmt::format("wrote the modules into {}", command.emit_folder));
    return 0;
  }
  const std::string model = compile_model(command.model, command.output, StepDisplay(console));
  console.log(fmt::format("compiled {} into {}", model, command.output));
  return 0;
}

}  // namespace voxmill
