#pragma once

// The one table of what a user may ask for a recording. The command line, the C API, the server's routes and a job's
// resume identity all go through it.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "audio/audio_input.h"
#include "models/recognition_options.h"
#include "speech/speaker_clusters.h"
#include "text/rules/text_rules.h"

namespace voxmill {

struct TranscribeOptions {
  AudioOptions audio;
  RecognitionOptions recognition;
  TextRules rules;
  std::vector<std::string> channel_names;
  bool diarizes = false;
  std::optional<SpeakerCount> speakers;
  std::vector<std::string> kept_keys;  // of a manifest, despite redaction

  bool wants_speakers() const { return diarizes || speakers; }
};

struct Option {
  // A subcommand takes whole sections. Of the routes, OpenAI's takes `text`, and the others `channels` and
  // `speakers` too.
  enum class Section { audio, channels, language, whisper, text, redaction, speakers };

  std::string name;  // for C, Python and the routes; a flag has hyphens for its underscores
  Section section = Section::text;
  std::string argument;  // in the help; none for a flag
  std::string help;

  // Throws `usage`; a message that starts with "must" needs the option's name before it. There is none for a list or a
  // raw format, which each front takes in a form of its own.
  std::function<void(TranscribeOptions&, const std::string&)> set;

  // None at its default. Output folders remember these, so they may never change.
  std::function<std::vector<std::string>(const TranscribeOptions&)> values;

  std::string hyphenated() const;
};

std::span<const Option> option_table();

// All that the options change in an output, as text.
std::string identity_of(const TranscribeOptions& options);

// Throws as Option::set does.
int count_in(std::string_view value, int most);

}  // namespace voxmill
