#include "cli/command_line.h"

#include "cli/serve_options.h"
#include "cli/transcribe_options.h"
#include "fit/search.h"

namespace voxmill {
namespace {

constexpr const char* kMainFooter = R"(Environment:
  VOXMILL_CACHE               Where models are kept
  VOXMILL_MODELSCOPE          A mirror of the speaker model's hub
  VOXMILL_ISA                 The highest instruction set to use, such as portable or avx2
{}

Run 'voxmill SUBCOMMAND --help' for its options.)";

constexpr const char* kTranscribeFooter = R"(Examples:
  voxmill transcribe talk.mp3
  voxmill transcribe recordings -o transcripts
  voxmill transcribe manifest.jsonl -f jsonl > results.jsonl
  voxmill transcribe calls -o transcripts -f txt,srt --channel-names caller,agent
  voxmill transcribe consultation.mp3 --diarize
  voxmill transcribe - < call.wav

Exit status: 0 all done, 1 an input failed, 2 nothing could run.)";

constexpr const char* kEvalFooter = R"(Examples:
  voxmill eval test.jsonl
  voxmill eval test.jsonl --max-wer 8 --json
  voxmill eval test.jsonl --hypotheses deepgram-replies

Exit status: 0 all scored, 1 a row failed or the WER is over --max-wer, 2 nothing could run.)";

constexpr const char* kProfileFooter = R"(Examples:
  voxmill profile recordings --html profile.html
  voxmill profile talk.mp3 --batch-size 1 --trace trace.json

Exit status: 0 all done, 1 an input failed, 2 nothing could run.)";

constexpr const char* kTuneFooter =
    R"(Later runs of the model on this kind of machine use the result. Use an idle machine.

Examples:
  voxmill tune recordings
  voxmill tune recordings --price 0.10 --compare-price 0.004 --html cost.html

Exit status: 0 all done, 1 an input failed or the result was not saved, 2 nothing could run.)";

constexpr const char* kVerifyFooter = R"(It uses the first 30 s of speech at most.

Examples:
  voxmill verify talk.mp3
  voxmill verify talk.mp3 -m openai/whisper-base --precision float32 --json

Exit status: 0 all checks passed, 1 a check or the input failed, 2 nothing could run.)";

const CLI::App* add_transcribe(CLI::App& app, Job& job) {
  CLI::App& command = *app.add_subcommand("transcribe", "Turn recordings into text");
  add_inputs(command, job.inputs,
             "Audio or video files, folders, manifests (.csv, .txt, .jsonl), URLs, or - for standard input");
  add_model_option(command, job.model);
  add_output_options(command, job);
  add_audio_options(command, job.options);
  add_target_options(command, job.model);
  add_recognition_options(command, job.options);
  add_speaker_options(command, job.options, job.model);
  add_text_rules(command, job.options);
  add_redaction_options(command, job.options, job.model);
  add_redacted_outputs(command, job);
  add_speed_options(command, job.engine);
  command.footer(kTranscribeFooter);
  return &command;
}

// Such as "7.5" or "7.5%".
std::optional<double> parse_percent(std::string_view text) {
  if (text.ends_with('%')) text.remove_suffix(1);
  return parse_amount(text);
}

const CLI::App* add_eval(CLI::App& app, EvalCommand& eval) {
  CLI::App& command = *app.add_subcommand("eval", "Measure the word error rate (WER), or compare with another engine");
  EvalJob& job = eval.job;
  command.add_option("MANIFEST", job.manifest, R"(A table or JSON with "audio_filepath" and the correct "text")")
      ->option_text("(required)")
      ->required()
      ->check(refuse_empty);
  add_model_option(command, job.model);
  command
      .add_option("--hypotheses", job.hypotheses,
                  "Another engine's output: a manifest, or a folder of Deepgram replies")
      ->option_text("PATH")
      ->check(refuse_empty);
  command
      .add_option("--hypothesis-key", job.hypothesis_key,
                  "The key or column of its text (default: pred_text, or else text)")
      ->option_text("KEY")
      ->check(refuse_empty)
      ->needs("--hypotheses");
  command
      .add_option_function<std::string>(
          "--max-wer", [&job](const std::string& text) { job.max_wer = parse_percent(text); },
          "Exit with status 1 if the WER is higher")
      ->option_text("PERCENT")
      ->check([](const std::string& text) {
        return parse_percent(text) ? "" : fmt::format("'{}' is not a percentage such as 7.5", text);
      });
  command.add_flag("--exact", job.exact, "Compare the texts as they are, without normalising them");
  add_json_flag(command, eval.json);
  add_audio_options(command, job.options);
  add_target_options(command, job.model);
  add_recognition_options(command, job.options);
  add_speaker_options(command, job.options, job.model);
  add_text_rules(command, job.options);
  add_redaction_options(command, job.options, job.model);
  add_speed_options(command, job.engine);
  command.footer(kEvalFooter);
  return &command;
}

void add_static_shape_options(CLI::App& command, CompileCommand& compile) {
  const Device* device = *std::ranges::find_if(all_devices(), &Device::has_static_shapes);
  const std::string choice = fmt::format("--device {}", device->name);
  CompileOptions& wanted = compile.model.compile;
  const std::array options{
      command.add_option("--target", wanted.target.chip, kChipsHelp)->option_text("CHIP"),
      add_count(command, "--logical-nc-config", wanted.target.logical_cores, 2, kLogicalCoresHelp),
      add_count(command, "--batch-size", wanted.largest_batch, CompileOptions::kLargestBatch,
                "The largest batch to compile for (default: 128)"),
      command.add_option("--emit", compile.emit_folder, "In place of -o: write the HLO modules, and run no compiler")
          ->option_text("DIR")
          ->check(refuse_empty)
          ->excludes("--output")};
  for (CLI::Option* option : options) option->group("With " + choice);
  command.parse_complete_callback([options, device, choice, &compile] {
    for (const CLI::Option* option : options) {
      if (*option && compile.model.device != device->name) throw CLI::RequiresError(option->get_name(), choice);
    }
    if (compile.output.empty() && compile.emit_folder.empty()) throw CLI::RequiredError("--output");
  });
}

CLI::Option* add_file(CLI::App& command, const char* name, std::string& path, const char* help) {
  return command.add_option(name, path, help)->option_text("FILE")->check(refuse_empty);
}

// Such as "0.1" or "$0.10".
std::optional<double> parse_price(std::string_view text) {
  if (text.starts_with('$')) text.remove_prefix(1);
  const std::optional<double> price = parse_amount(text);
  return price >= 1e-9 && price <= 1e9 ? price : std::nullopt;
}

CLI::Option* add_price(CLI::App& command, const char* name, std::optional<double>& price, const char* unit,
                       const char* help) {
  return command
      .add_option_function<std::string>(
          name, [&price](const std::string& text) { price = parse_price(text); }, help)
      ->option_text(unit)
      ->check([](const std::string& text) {
        return parse_price(text) ? "" : fmt::format("'{}' is not a price in dollars, such as 0.12", text);
      });
}

void add_fit_options(CLI::App& command, CompileCommand& compile) {
  const std::size_t earlier = command.get_options().size();
  const auto add_limit = [&](const char* name, std::optional<double>& limit, const char* unit,
                             const std::string& help) {
    const auto parse = [](std::string_view text) {
      return parse_amount(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
    };
    command
        .add_option_function<std::string>(
            name, [&limit, parse](const std::string& text) { limit = parse(text); }, help)
        ->option_text(unit)
        ->check([parse](const std::string& text) {
          return parse(text) >= 0.0 && parse(text) <= 100.0 ? ""
                                                            : fmt::format("'{}' is not a number from 0 to 100", text);
        });
  };
  CLI::Option* fit = command
                         .add_option_function<std::vector<std::string>>(
                             "--fit", [&compile](const std::vector<std::string>& inputs) { compile.inputs = inputs; },
                             "Make it faster on audio like these files, folders or manifests")
                         ->option_text("AUDIO...")
                         ->check(refuse_empty)
                         ->excludes("--emit");
  add_limit("--max-change", compile.most_change, "PERCENT",
            fmt::format("Of the words, on held-out recordings (default: {})", fit::Limits::kUsualChange));
  add_limit("--max-wer-rise", compile.most_wer_rise, "POINTS",
            fmt::format("If a manifest has transcripts (default: {})", fit::Limits::kUsualWerRise));
  add_price(command, "--price", compile.price_per_hour, "USD_PER_HOUR", "What this machine costs");
  add_json_flag(command, compile.wants_json);
  add_file(command, "--html", compile.html, "Also write the report as one page, with a plot");
  add_audio_options(command, compile.options);
  const std::vector<CLI::Option*> options = command.get_options();
  for (CLI::Option* option : std::span(options).subspan(earlier)) {
    option->group("Fitting");
    if (option != fit) option->needs(fit);
  }
}

const CLI::App* add_compile(CLI::App& app, CompileCommand& compile) {
  CLI::App& command = *app.add_subcommand("compile", "Compile a model into one file that needs no cache or network");
  command.add_option("MODEL", compile.model.model, "Hub NAME or NAME@REVISION, checkpoint folder or .nemo file")
      ->option_text("(required)")
      ->required()
      ->check(refuse_empty);
  command
      .add_option_function<std::string>(
          "-o,--output", [&compile](const std::string& file) { compile.output = file; },
          "The file to write, for 'transcribe -m FILE' (required)")
      ->option_text("FILE")
      ->check(refuse_empty);
  add_target_options(command, compile.model);
  add_static_shape_options(command, compile);
  add_fit_options(command, compile);
  command.footer("");
  return &command;
}

const CLI::App* add_verify(CLI::App& app, VerifyCommand& verify) {
  CLI::App& command = *app.add_subcommand("verify", "Check every layer and token against the float32 reference");
  const auto add_text = [&](const char* name, std::string& text, const char* kind, const std::string& help) {
    return command.add_option(name, text, help)->option_text(kind)->check(refuse_empty);
  };
  add_text("INPUT", verify.input, "(required)",
           "An audio or video file, - for standard input, or .txt for a model of text")
      ->required();
  add_model_option(command, verify.model);
  add_target_options(command, verify.model);
  add_section(command, Option::Section::language, verify.options);
  add_text("--checkpoint", verify.checkpoint, "MODEL", "The checkpoint of a file that was compiled from a folder");
  add_text("--against", verify.against, "FILE", "Also check the reference, against a dump from bench/dump-activations");
  add_json_flag(command, verify.wants_json);
  command.footer(kVerifyFooter);
  return &command;
}

void add_study_options(CLI::App& command, Study& study) {
  add_inputs(command, study.inputs, "Audio or video files, folders or manifests");
  add_model_option(command, study.model);
  add_json_flag(command, study.wants_json);
  add_file(command, "--html", study.html, "Also write the report as one page, with plots");
  command.add_option("-f,--format", study.format, "The output that the report is for: txt (default) or jsonl")
      ->option_text("FORMAT")
      ->check(CLI::IsMember({"txt", "jsonl"}));
  add_audio_options(command, study.options);
  add_target_options(command, study.model);
  add_recognition_options(command, study.options);
}

const CLI::App* add_profile(CLI::App& app, ProfileCommand& profile) {
  CLI::App& command = *app.add_subcommand("profile", "Show where the time goes, and why");
  add_study_options(command, profile);
  add_file(command, "--trace", profile.trace, "Also write a timeline that Perfetto opens");
  command.add_flag("--text", profile.is_text, "The inputs are lines of text, for a token classifier");
  add_speed_options(command, profile.engine);
  command.footer(kProfileFooter);
  return &command;
}

const CLI::App* add_tune(CLI::App& app, TuneCommand& tune) {
  CLI::App& command = *app.add_subcommand("tune", "Find and save this machine's fastest settings, and price them");
  add_study_options(command, tune);
  add_count(command, "--budget", tune.budget_seconds, TuneCommand::kMostBudgetSeconds,
            fmt::format("Seconds to spend (default: {})", tune.budget_seconds));
  CLI::Option* price = add_price(command, "--price", tune.price_per_hour, "USD_PER_HOUR", "What this machine costs");
  add_price(command, "--compare-price", tune.service_price_per_minute, "USD_PER_MINUTE",
            "What a hosted service charges for audio")
      ->needs(price);
  add_file(command, "--compare", tune.compared, "Another machine's output from --price and --json")->needs(price);
  command.footer(kTuneFooter);
  return &command;
}

const CLI::App* add_models(CLI::App& app, ModelsCommand& models) {
  CLI::App& command = *app.add_subcommand("models", "List, download or remove models");
  command.require_subcommand(0, 1)->footer("");
  command.add_subcommand("list", "List the known models and the cached ones (default)");

  CLI::App& pull = *command.add_subcommand("pull", "Download and compile a model ahead of its first use");
  pull.add_option("MODEL", models.model.model,
                  fmt::format("Hub NAME or NAME@REVISION, or campplus for speakers\n(default: {})", kDefaultModel))
      ->option_text("(optional)")
      ->check(refuse_empty);
  add_target_options(pull, models.model);
  pull.callback([&models] { models.action = ModelsCommand::Action::pull; });

  CLI::App& remove = *command.add_subcommand("remove", "Delete a model from the cache");
  remove.add_option("MODEL", models.model.model, "Hub NAME or NAME@REVISION")
      ->option_text("(required)")
      ->required()
      ->check(refuse_empty);
  remove.callback([&models] { models.action = ModelsCommand::Action::remove; });
  return &command;
}

// The parser quotes arguments, and an address may hold a secret.
std::string without_secrets(std::string message, std::span<const char* const> arguments) {
  for (std::string_view argument : arguments) {
    if (argument.starts_with("--")) argument.remove_prefix(argument.find('=') + 1);
    if (!is_url(argument) || public_url(argument) == argument) continue;
    message = CLI::detail::find_and_replace(message, std::string(argument), public_url(argument));
  }
  return message;
}

// Such as "voxmill models pull".
std::string words_parsed(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  return chosen.empty() ? app.get_name() : fmt::format("{} {}", app.get_name(), words_parsed(*chosen.front()));
}

// CLI11 may take an argument in brackets, such as a folder named [2024], for a list. No argument has a zero byte, so
// one at its end hides the bracket until the option has its value.
void parse_literally(CLI::App& app, std::span<const char* const> arguments) {
  std::vector<std::string> reversed(arguments.rbegin(), arguments.rend());
  for (std::string& argument : reversed) {
    if (argument.ends_with(']')) argument += '\0';
  }
  for (std::vector<CLI::App*> commands{&app}; !commands.empty();) {
    CLI::App& command = *commands.back();
    commands.pop_back();
    std::ranges::copy(command.get_subcommands(nullptr), std::back_inserter(commands));
    for (CLI::Option* option : command.get_options()) {
      option->transform([](const std::string& value) { return value.substr(0, value.find('\0')); });
    }
  }
  app.parse(reversed);
}

std::string version_text() {
  std::string text = "voxmill " VOXMILL_VERSION "\n";
  for (const Device* device : all_devices()) text += device->version_line();
  return text;
}

}  // namespace

Command parse_command_line(int argc, const char* const* argv) {
  CLI::App app("Fast batch speech-to-text", "voxmill");
  bool wants_version = false;
  app.add_flag("--version", wants_version,
               "Print the version, the instruction set in use, and which devices are built in");
  app.require_subcommand(0, 1)->footer(fmt::format(kMainFooter, kDeviceVariablesHelp));
  Job job;
  ServerOptions server;
  EvalCommand eval;
  CompileCommand compile;
  VerifyCommand verify;
  ProfileCommand profile;
  TuneCommand tune;
  ModelsCommand models;
  const CLI::App* transcribe_command = add_transcribe(app, job);
  const CLI::App* serve_command = add_serve(app, server);
  const CLI::App* eval_command = add_eval(app, eval);
  const CLI::App* compile_command = add_compile(app, compile);
  const CLI::App* verify_command = add_verify(app, verify);
  const CLI::App* profile_command = add_profile(app, profile);
  const CLI::App* tune_command = add_tune(app, tune);
  const CLI::App* models_command = add_models(app, models);
  try {
    parse_literally(app, std::span(argv, argc).subspan(std::min(argc, 1)));
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorCode::usage, "{}; see '{} --help'", without_secrets(error.what(), {argv, argv + argc}),
                words_parsed(app));
  }
  if (wants_version) return PrintCommand{version_text()};
  const bool needs_labels = std::ranges::count(job.formats, OutputFormat::rttm) > 0;
  job.options.diarizes |= needs_labels && !job.options.audio.keeps_channels_apart && !job.options.speakers;
  if (transcribe_command->parsed()) return job;
  if (serve_command->parsed()) return server;
  if (eval_command->parsed()) return eval;
  if (compile_command->parsed()) return compile;
  if (verify_command->parsed()) return verify;
  if (profile_command->parsed()) return profile;
  if (tune_command->parsed()) return tune;
  if (models_command->parsed()) return models;
  throw Error(
      ErrorCode::usage,
      "name a subcommand: transcribe, serve, eval, compile, verify, profile, tune or models; see 'voxmill --help'");
}

}  // namespace voxmill
