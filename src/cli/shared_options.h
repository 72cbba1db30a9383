#pragma once

// The options that several subcommands have. They stay in a header because each file that uses CLI11 is slow to
// compile.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "models/languages.h"
#include "runtime/engine_options.h"
#include "text/rules/list_lines.h"
#include "text/rules/phrase_lists.h"
#include "transcriber/model_source.h"
#include "transcriber/options.h"

namespace voxmill {

// A finite number that is not negative.
inline std::optional<double> parse_amount(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool good = error == std::errc() && end == text.data() + text.size() && std::isfinite(value) && value >= 0;
  return good ? std::optional(value) : std::nullopt;
}

// An unset shell variable gives an empty argument.
inline std::string refuse_empty(const std::string& text) { return text.empty() ? "is empty" : ""; }

inline void add_model_option(CLI::App& command, ModelOptions& model) {
  command
      .add_option(
          "-m,--model", model.model,
          fmt::format("Hub NAME or NAME@REVISION, checkpoint folder, .nemo file or compiled file\n(default: {})",
                      kDefaultModel))
      ->option_text("MODEL")
      ->check(refuse_empty);
}

inline CLI::Option* add_speaker_model_option(CLI::App& command, ModelOptions& model) {
  return command
      .add_option("--speaker-model", model.speaker_model,
                  "A folder with CAM++, its compiled file, or campplus (default) to fetch it")
      ->option_text("PATH")
      ->check(refuse_empty);
}

inline CLI::Option* add_name_model_option(CLI::App& command, ModelOptions& model) {
  return command
      .add_option("--name-model", model.name_model,
                  fmt::format("The token classifier that finds names and places\n(default: {})", kDefaultNameModel))
      ->option_text("MODEL")
      ->check(refuse_empty);
}

inline void add_json_flag(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print one JSON object, not tables");
}

inline void add_target_options(CLI::App& command, ModelOptions& model) {
  command.add_option("--device", model.device, kDevicesHelp)->option_text("DEVICE");
  command
      .add_option(
          "--precision", model.precision,
          "auto (default: the fastest that keeps accuracy) or float32;\nint8 on the CPU, bfloat16 or float16 on a GPU")
      ->option_text("PRECISION");
}

inline CLI::Option* add_count(CLI::App& command, const std::string& name, int& count, int limit,
                              const std::string& help) {
  const auto check = [limit](const std::string& text) {
    // CLI11 would read 010 as 8.
    int value = 0;
    const bool good = !text.starts_with('0') && CLI::detail::lexical_cast(text, value) && value >= 1 && value <= limit;
    return good ? "" : fmt::format("'{}' is not a whole number from 1 to {}", text, limit);
  };
  return command.add_option(name, count, help)->option_text("N")->check(check);
}

inline void add_speed_options(CLI::App& command, EngineOptions& engine) {
  const auto add = [&](const char* name, int& count, int limit, const char* help) {
    add_count(command, name, count, limit, help)->group("Speed (the defaults suit the machine)");
  };
  add("--replicas", engine.replicas, EngineOptions::kMaxReplicas, "Copies of the model that run at once");
  add("--threads", engine.threads, EngineOptions::kMaxThreads, "Threads in each replica of the CPU");
  add("--batch-size", engine.batch_size, EngineOptions::kMaxBatchSize, "The most chunks in a batch");
}

// The items between commas, without the spaces around them.
inline std::vector<std::string> split_list(const std::string& text) {
  std::vector<std::string> items(1);
  for (const char c : text) {
    if (c == ',') {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  for (std::string& item : items) CLI::detail::trim(item);
  return items;
}

inline void add_section(CLI::App& command, Option::Section section, TranscribeOptions& options,
                        const char* group = "Options") {
  for (const Option& option : option_table()) {
    if (option.section != section || !option.set) continue;
    const std::string flag = "--" + option.hyphenated();
    const auto set = [&option, &options, flag](const std::string& value) {
      try {
        option.set(options, value);
      } catch (const Error& error) {
        throw CLI::ValidationError(flag, error.what());
      }
    };
    const auto set_each = [set](const std::vector<std::string>& lists) {
      std::ranges::for_each(split_list(CLI::detail::join(lists)), set);
    };
    const auto check_language = [](const std::string& text) {
      return language_code(text) ? "" : fmt::format("'{}' is not a language; give a code such as en, de or ja", text);
    };
    CLI::Option* added = nullptr;
    if (option.argument.empty()) {
      added = command.add_flag_function(
          flag, [set](std::int64_t count) { set(count > 0 ? "true" : "false"); }, option.help);
    } else if (section == Option::Section::redaction) {
      added =
          command.add_option_function<std::vector<std::string>>(flag, set_each, option.help)->allow_extra_args(false);
    } else if (option.name == "language") {
      added = command.add_option_function<std::string>("-l," + flag, set, option.help)->check(check_language);
    } else {
      added = command.add_option_function<std::string>(flag, set, option.help);
    }
    added->option_text(section == Option::Section::redaction ? "KINDS" : option.argument)->group(group);
  }
}

// An empty list is null.
inline void add_list(PhraseLists& lists, std::shared_ptr<const Phrases> list) {
  if (list) lists.push_back(std::move(list));
}

using ListReader = std::shared_ptr<const Phrases> (*)(const std::filesystem::path&);

inline CLI::Option* add_list_files(CLI::App& command, const char* name, ListReader read, PhraseLists& lists,
                                   const char* help) {
  const auto add = [read, &lists](const std::vector<std::string>& files) {
    for (const std::string& file : files) add_list(lists, read(file));
  };
  return command.add_option_function<std::vector<std::string>>(name, add, help)
      ->option_text("FILE")
      ->check(refuse_empty)
      ->allow_extra_args(false);
}

inline void add_key_term_options(CLI::App& command, PhraseLists& terms) {
  constexpr const char* kGroup = "Text";
  const auto add = [&terms](std::vector<std::string> given) {
    try {
      for (std::string& term : given) term = term_of_line(term);
      add_list(terms, key_terms_of(given));
    } catch (const Error& error) {
      throw CLI::ValidationError("--keyterm", error.what());
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--keyterm", add, "A name, product or drug to listen for, and to spell as given; repeatable")
      ->option_text("TERM")
      ->check(refuse_empty)
      ->allow_extra_args(false)
      ->group(kGroup);
  add_list_files(command, "--keyterms", read_key_terms, terms, "The same, one a line")->group(kGroup);
}

inline void add_recognition_options(CLI::App& command, TranscribeOptions& options) {
  add_section(command, Option::Section::language, options);
  add_key_term_options(command, options.recognition.key_terms);
  add_section(command, Option::Section::whisper, options, "Whisper only");
}

inline void add_inputs(CLI::App& command, std::vector<std::string>& inputs, const char* help) {
  // After an ordinary list, "--" could not follow an input. So ask for more than there will ever be, and take those
  // that come.
  constexpr int kEndless = CLI::detail::expected_max_vector_size;
  command.add_option("INPUT", inputs, help)
      ->option_text("...")
      ->required()
      ->check(refuse_empty)
      ->expected(kEndless, kEndless)
      ->allow_extra_args(false)
      ->take_all();
}

}  // namespace voxmill
