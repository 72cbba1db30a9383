#pragma once

// The options of a job's audio and outputs. See shared_options.h for why they are in a header.

#include <climits>

#include "cli/shared_options.h"
#include "hub/url.h"
#include "jobs/job.h"

namespace voxmill {

inline std::vector<OutputFormat> parse_formats(const std::vector<std::string>& lists) {
  std::vector<OutputFormat> formats;
  for (const std::string& name : split_list(CLI::detail::join(lists))) {
    const std::optional<OutputFormat> format = format_named(CLI::detail::to_lower(name));
    if (!format)
      throw CLI::ValidationError("--format", fmt::format("'{}' is not txt, jsonl, json, csv, srt, vtt or rttm", name));
    if (std::ranges::count(formats, *format) == 0) formats.push_back(*format);
  }
  return formats;
}

inline std::vector<std::string> parse_channel_names(const std::string& list) {
  std::vector<std::string> names = split_list(list);
  try {
    for (const std::string& name : names) check_channel_name(name);
  } catch (const Error& error) {
    throw CLI::ValidationError("--channel-names", error.what());
  }
  return names;
}

inline Shard parse_shard(const std::string& text) {
  Shard shard;
  const char* end = text.data() + text.size();
  const auto [slash, error] = std::from_chars(text.data(), end, shard.index);
  if (error == std::errc() && *slash == '/') {
    const auto [last, count_error] = std::from_chars(slash + 1, end, shard.count);
    const bool in_range = shard.index >= 0 && shard.index < shard.count && shard.count <= Shard::kMaxCount;
    if (count_error == std::errc() && last == end && in_range) return shard;
  }
  throw CLI::ValidationError(
      "--shard",
      fmt::format("'{}' is not I/N with I from 0 to N-1, such as 0/4, and N at most {}", text, Shard::kMaxCount));
}

inline void add_audio_options(CLI::App& command, TranscribeOptions& options) {
  constexpr const char* kGroup = "Audio with no header";
  add_section(command, Option::Section::channels, options);
  add_section(command, Option::Section::audio, options);
  const auto raw = std::make_shared<RawFormat>();
  CLI::Option* encoding =
      command.add_option("--encoding", raw->encoding, raw_encoding_names())->option_text("NAME")->group(kGroup);
  add_count(command, "--sample-rate", raw->sample_rate, INT_MAX, "In Hz (default: the encoding's usual one)")
      ->needs(encoding)
      ->group(kGroup);
  add_count(command, "--channels", raw->channels, kMaxChannels, "Interleaved (default: 1)")
      ->needs(encoding)
      ->group(kGroup);
  command.callback([raw, encoding, &audio = options.audio] {
    if (encoding->count() > 0) audio.raw = completed(*raw);
  });
}

inline void add_text_rules(CLI::App& command, TranscribeOptions& options) {
  add_section(command, Option::Section::text, options, "Text");
  add_list_files(command, "--replace", read_replacements, options.rules.replacements,
                 "Lines of 'PHRASE => REPLACEMENT'")
      ->group("Text");
}

inline void add_speaker_options(CLI::App& command, TranscribeOptions& options, ModelOptions& model) {
  add_section(command, Option::Section::speakers, options, "Speakers");
  add_speaker_model_option(command, model)->group("Speakers");
}

inline void add_redaction_options(CLI::App& command, TranscribeOptions& options, ModelOptions& model) {
  add_section(command, Option::Section::redaction, options, "Redaction");
  add_name_model_option(command, model)->group("Redaction");
}

inline void add_redacted_outputs(CLI::App& command, Job& job) {
  command
      .add_flag("--redact-audio", job.silences_audio, "Also write a copy of each recording with those spans silenced")
      ->needs("--redact", "--output-dir")
      ->group("Redaction");
  command
      .add_option_function<std::vector<std::string>>(
          "--keep-keys",
          [&job](const auto& lists) {
            job.options.kept_keys = split_list(CLI::detail::join(lists));
            std::ranges::sort(job.options.kept_keys);
          },
          "A manifest's keys to repeat in the outputs, such as agent,queue")
      ->option_text("KEYS")
      ->allow_extra_args(false)
      ->needs("--redact")
      ->group("Redaction");
}

inline std::string refuse_address(const std::string& path) {
  return is_url(path) ? "results go to a folder, not to an address; copy that afterwards, as 'aws s3 sync' does" : "";
}

inline void add_output_options(CLI::App& command, Job& job) {
  command
      .add_option_function<std::vector<std::string>>(
          "-f,--format", [&job](const auto& lists) { job.formats = parse_formats(lists); },
          "txt (default), jsonl, json, csv, srt, vtt or rttm; several as txt,srt")
      ->option_text("FORMAT")
      ->allow_extra_args(false);
  CLI::Option* folder = command
                            .add_option_function<std::string>(
                                "-o,--output-dir", [&job](const std::string& path) { job.output_folder = path; },
                                "Write a file for each input there, and skip those that are done")
                            ->option_text("DIR")
                            ->check(refuse_empty)
                            ->check(refuse_address);
  const auto add_redo = [&](const char* name, Redo redo, const char* help) {
    command
        .add_flag_callback(
            name, [&job, redo] { job.redo = std::max(job.redo, redo); }, help)
        ->needs(folder);
  };
  add_redo("--redo-stale", Redo::stale, "Replace outputs made with another model or other options");
  add_redo("--overwrite", Redo::all, "Replace every output");
  command
      .add_option_function<std::string>(
          "--shard", [&job](const std::string& text) { job.shard = parse_shard(text); },
          "Do only part I, from 0, of N parts of the inputs")
      ->option_text("I/N");
  const auto name_channels = [&job](const std::string& list) {
    job.options.channel_names = parse_channel_names(list);
    job.options.audio.keeps_channels_apart = true;
  };
  command
      .add_option_function<std::string>("--channel-names", name_channels,
                                        "Such as caller,agent; implies --multichannel")
      ->option_text("NAMES");
}

}  // namespace voxmill
