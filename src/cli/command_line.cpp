#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "models/languages.h"

namespace voxmill {
namespace {

constexpr const char* kModelHelp = "Hub NAME or NAME@REVISION, checkpoint folder or compiled file";

constexpr const char* kMainFooter = R"(Environment:
  VOXMILL_CACHE               Where models are kept
  VOXMILL_ISA                 The highest instruction set to use, such as portable or avx2

Run 'voxmill SUBCOMMAND --help' for its options.)";

constexpr const char* kTranscribeFooter = R"(Examples:
  voxmill transcribe talk.mp3
  voxmill transcribe recordings -o transcripts
  voxmill transcribe manifest.jsonl -f jsonl > results.jsonl
  voxmill transcribe - < call.wav

Exit status: 0 all done, 1 an input failed, 2 nothing could run.)";

constexpr const char* kEvalFooter = R"(Examples:
  voxmill eval test.jsonl
  voxmill eval test.jsonl --max-wer 8 --json
  voxmill eval test.jsonl --hypotheses deepgram-replies

Exit status: 0 all scored, 1 a row failed or the WER is over --max-wer, 2 nothing could run.)";

constexpr const char* kVerifyFooter = R"(It uses the first 30 s of speech at most.

Examples:
  voxmill verify talk.mp3
  voxmill verify talk.mp3 -m openai/whisper-base --precision float32 --json

Exit status: 0 all checks passed, 1 a check or the input failed, 2 nothing could run.)";

// An unset shell variable gives an empty argument.
std::string refuse_empty(const std::string& text) { return text.empty() ? "is empty" : ""; }

void add_model_option(CLI::App& command, ModelOptions& model) {
  command.add_option("-m,--model", model.model, fmt::format("{}\n(default: {})", kModelHelp, kDefaultModel))
      ->option_text("MODEL")
      ->check(refuse_empty);
}

void add_json_flag(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print one JSON object, not tables");
}

void add_target_options(CLI::App& command, ModelOptions& model) {
  command.add_option("--device", model.device, "auto (default) or cpu")->option_text("DEVICE");
  command
      .add_option("--precision", model.precision, "auto (default: the fastest that keeps accuracy), int8 or float32")
      ->option_text("PRECISION");
}

CLI::Option* add_count(CLI::App& command, const std::string& name, int& count, int limit, const std::string& help) {
  const auto check = [limit](const std::string& text) {
    // CLI11 would read 010 as 8.
    int value = 0;
    const bool good = !text.starts_with('0') && CLI::detail::lexical_cast(text, value) && value >= 1 && value <= limit;
    return good ? "" : fmt::format("'{}' is not a whole number from 1 to {}", text, limit);
  };
  return command.add_option(name, count, help)->option_text("N")->check(check);
}

void add_speed_options(CLI::App& command, EngineOptions& engine) {
  const auto add = [&](const char* name, int& count, int limit, const char* help) {
    add_count(command, name, count, limit, help)->group("Speed (the defaults suit the machine)");
  };
  add("--replicas", engine.replicas, EngineOptions::kMaxReplicas, "Copies of the model that run at once");
  add("--threads", engine.threads, EngineOptions::kMaxThreads, "Threads in each replica");
  add("--batch-size", engine.batch_size, EngineOptions::kMaxBatchSize, "The most chunks in a batch");
}

void add_language_option(CLI::App& command, RecognitionOptions& recognition) {
  const auto check = [](const std::string& text) {
    return language_code(text) ? "" : fmt::format("'{}' is not a language; give a code such as en, de or ja", text);
  };
  command.add_option("-l,--language", recognition.language, "The language spoken, such as en (default: detect it)")
      ->option_text("CODE")
      ->check(check);
}

void add_recognition_options(CLI::App& command, RecognitionOptions& recognition) {
  constexpr const char* kGroup = "Whisper only";
  add_language_option(command, recognition);
  command.add_flag("--translate", recognition.translate, "Write English, whatever is spoken")->group(kGroup);
  command.add_option("--prompt", recognition.prompt, "Text whose spelling and style the model should follow")
      ->option_text("TEXT")
      ->group(kGroup);
  add_count(command, "--beam-size", recognition.beam_size, RecognitionOptions::kMaxBeamSize,
            "Hypotheses to keep while searching (default: 1)")
      ->group(kGroup);
}

void add_inputs(CLI::App& command, std::vector<std::string>& inputs) {
  // As an ordinary list, a folder named [2024] would lose its brackets, and "--" could not follow an input. So ask for
  // more than there will ever be, and take those that come.
  constexpr int kEndless = CLI::detail::expected_max_vector_size;
  command.add_option("INPUT", inputs, "Audio or video files, folders, .jsonl manifests, or - for standard input")
      ->option_text("...")
      ->required()
      ->check(refuse_empty)
      ->expected(kEndless, kEndless)
      ->allow_extra_args(false)
      ->take_all();
}

const CLI::App* add_transcribe(CLI::App& app, Job& job) {
  CLI::App& command = *app.add_subcommand("transcribe", "Turn recordings into text");
  add_inputs(command, job.inputs);
  add_model_option(command, job.model);
  command
      .add_option_function<std::string>(
          "-f,--format",
          [&job](const std::string& name) { job.format = name == "jsonl" ? OutputFormat::jsonl : OutputFormat::txt; },
          "txt (default), or jsonl with word times")
      ->option_text("FORMAT")
      ->check(CLI::IsMember({"txt", "jsonl"}));
  command
      .add_option_function<std::string>(
          "-o,--output-dir", [&job](const std::string& folder) { job.output_folder = folder; },
          "Write a file for each input there, not to standard output")
      ->option_text("DIR")
      ->check(refuse_empty);
  add_target_options(command, job.model);
  add_recognition_options(command, job.recognition);
  add_speed_options(command, job.engine);
  command.footer(kTranscribeFooter);
  return &command;
}

// Such as "7.5" or "7.5%".
std::optional<double> parse_percent(std::string_view text) {
  if (text.ends_with('%')) text.remove_suffix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool good = error == std::errc() && end == text.data() + text.size() && std::isfinite(value) && value >= 0;
  return good ? std::optional(value) : std::nullopt;
}

const CLI::App* add_eval(CLI::App& app, EvalCommand& eval) {
  CLI::App& command = *app.add_subcommand("eval", "Measure the word error rate (WER), or compare with another engine");
  EvalJob& job = eval.job;
  command.add_option("MANIFEST", job.manifest, R"(JSON lines with "audio_filepath" and the correct "text")")
      ->option_text("(required)")
      ->required()
      ->check(refuse_empty);
  add_model_option(command, job.model);
  command
      .add_option("--hypotheses", job.hypotheses,
                  "Another engine's output: JSON lines, or a folder of Deepgram replies")
      ->option_text("PATH")
      ->check(refuse_empty);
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
  add_target_options(command, job.model);
  add_recognition_options(command, job.recognition);
  add_speed_options(command, job.engine);
  command.footer(kEvalFooter);
  return &command;
}

const CLI::App* add_compile(CLI::App& app, CompileCommand& compile) {
  CLI::App& command = *app.add_subcommand("compile", "Compile a model into one file that needs no cache or network");
  command.add_option("MODEL", compile.model.model, "Hub NAME or NAME@REVISION, or checkpoint folder")
      ->option_text("(required)")
      ->required()
      ->check(refuse_empty);
  command
      .add_option_function<std::string>(
          "-o,--output", [&compile](const std::string& file) { compile.output = file; },
          "The file to write, for 'transcribe -m FILE' (required)")
      ->option_text("FILE")
      ->required()
      ->check(refuse_empty);
  add_target_options(command, compile.model);
  command.footer("");
  return &command;
}

const CLI::App* add_verify(CLI::App& app, VerifyCommand& verify) {
  CLI::App& command = *app.add_subcommand("verify", "Check every layer and token against the float32 reference");
  const auto add_text = [&](const char* name, std::string& text, const char* kind, const std::string& help) {
    return command.add_option(name, text, help)->option_text(kind)->check(refuse_empty);
  };
  add_text("INPUT", verify.input, "(required)", "An audio or video file, or - for standard input")->required();
  add_text("-m,--model", verify.model.model, "MODEL", fmt::format("{}\n(default: {})", kModelHelp, kDefaultModel));
  add_target_options(command, verify.model);
  add_language_option(command, verify.recognition);
  add_text("--checkpoint", verify.checkpoint, "MODEL", "The checkpoint of a file that was compiled from a folder");
  add_text("--against", verify.against, "FILE", "Also check the reference, against a dump from bench/dump-activations");
  command.add_flag("--json", verify.wants_json, "Print one JSON object, not a table");
  command.footer(kVerifyFooter);
  return &command;
}

const CLI::App* add_models(CLI::App& app, ModelsCommand& models) {
  CLI::App& command = *app.add_subcommand("models", "List, download or remove models");
  command.require_subcommand(0, 1)->footer("");
  command.add_subcommand("list", "List the known models and the cached ones (default)");

  CLI::App& pull = *command.add_subcommand("pull", "Download and compile a model ahead of its first use");
  pull.add_option("MODEL", models.model.model, fmt::format("Hub NAME or NAME@REVISION (default: {})", kDefaultModel))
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

// Such as "voxmill models pull".
std::string words_parsed(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  return chosen.empty() ? app.get_name() : fmt::format("{} {}", app.get_name(), words_parsed(*chosen.front()));
}

}  // namespace

Command parse_command_line(int argc, const char* const* argv) {
  CLI::App app("Fast batch speech-to-text", "voxmill");
  bool wants_version = false;
  app.add_flag("--version", wants_version, "Print the version and the instruction set in use");
  app.require_subcommand(0, 1)->footer(kMainFooter);
  Job job;
  EvalCommand eval;
  CompileCommand compile;
  VerifyCommand verify;
  ModelsCommand models;
  const CLI::App* transcribe_command = add_transcribe(app, job);
  const CLI::App* eval_command = add_eval(app, eval);
  const CLI::App* compile_command = add_compile(app, compile);
  const CLI::App* verify_command = add_verify(app, verify);
  const CLI::App* models_command = add_models(app, models);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorCode::usage, "{}; see '{} --help'", error.what(), words_parsed(app));
  }
  if (wants_version) {
    return PrintCommand{fmt::format("voxmill {}\ninstruction set: {}\n", VOXMILL_VERSION, instruction_set_in_use())};
  }
  if (transcribe_command->parsed()) return job;
  if (eval_command->parsed()) return eval;
  if (compile_command->parsed()) return compile;
  if (verify_command->parsed()) return verify;
  if (models_command->parsed()) return models;
  throw Error(ErrorCode::usage, "name a subcommand: transcribe, eval, compile, verify or models; see 'voxmill --help'");
}

}  // namespace voxmill
