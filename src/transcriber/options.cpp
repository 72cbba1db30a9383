#include "transcriber/options.h"

#include <algorithm>
#include <charconv>

#include "base/ascii.h"
#include "base/error.h"
#include "models/languages.h"

namespace voxmill {
namespace {

using Section = Option::Section;
using Values = std::vector<std::string>;

Values unless_empty(const std::string& value) { return value.empty() ? Values{} : Values{value}; }

Values digests_of(const PhraseLists& lists) {
  Values digests;
  for (const auto& list : lists) digests.push_back(std::to_string(list->digest()));
  return digests;
}

// A `field` takes the options, constant or not, and returns a reference into them.
Option flag(const char* name, Section section, const char* help, auto field) {
  const auto set = [field](TranscribeOptions& options, const std::string& value) {
    const std::string word = ascii_lower_case(value);
    if (word != "true" && word != "false") throw Error(ErrorCode::usage, "must be true or false, not '{:.40}'", value);
    field(options) = word == "true";
  };
  return {name, section,
          "",   help,
          set,  [field](const TranscribeOptions& options) { return unless_empty(field(options) ? "yes" : ""); }};
}

Option count(const char* name, Section section, int most, const char* help, auto field) {
  return {
      name,
      section,
      "N",
      help,
      [field, most](TranscribeOptions& options, const std::string& value) { field(options) = count_in(value, most); },
      [field](const TranscribeOptions& options) {
        const TranscribeOptions usual;
        return unless_empty(field(options) != field(usual) ? std::to_string(field(options)) : "");
      }};
}

// "2", or a range such as "2-4".
void set_speakers(TranscribeOptions& options, const std::string& value) {
  const std::size_t dash = value.find('-');
  const auto count = [](std::string_view text) { return count_in(without_spaces_around(text), SpeakerCount::kLimit); };
  try {
    const int least = count(value.substr(0, dash));
    const int most = dash == std::string::npos ? least : count(value.substr(dash + 1));
    if (most < least) throw Error(ErrorCode::usage, "it is reversed");
    options.speakers = {least, most};
  } catch (const Error&) {
    throw Error(ErrorCode::usage, "must be a number from 1 to {}, or a range such as 2-4, not '{:.40}'",
                SpeakerCount::kLimit, value);
  }
}

}  // namespace

// The order is part of the identity.
std::span<const Option> option_table() {
  static const std::vector<Option> kTable{
      {"language", Section::language, "CODE", "The language spoken, such as en (default: detect it)",
       [](auto& o, const std::string& value) { o.recognition.language = value; },
       [](auto& o) { return unless_empty(language_code(o.recognition.language).value_or(o.recognition.language)); }},
      flag(
          "translate", Section::whisper, "Write English, whatever is spoken",
          [](auto& o) -> auto& { return o.recognition.translate; }),
      {"prompt", Section::whisper, "TEXT", "Text whose spelling and style the model should follow",
       [](auto& o, const std::string& value) { o.recognition.prompt = value; },
       [](auto& o) { return unless_empty(o.recognition.prompt); }},
      count(
          "beam_size", Section::whisper, RecognitionOptions::kMaxBeamSize,
          "Hypotheses to keep while searching (default: 1)", [](auto& o) -> auto& { return o.recognition.beam_size; }),
      {.name = "keyterms", .values = [](auto& o) { return digests_of(o.recognition.key_terms); }},
      flag(
          "numerals", Section::text, "Write English numbers, doses, times and dates in digits",
          [](auto& o) -> auto& { return o.rules.numerals; }),
      flag(
          "dictation", Section::text, R"(Obey "period", "comma", "new paragraph" and the like)",
          [](auto& o) -> auto& { return o.rules.dictation; }),
      {.name = "replace", .values = [](auto& o) { return digests_of(o.rules.replacements); }},
      {"redact", Section::redaction, "pii",
       "Mask card data (pci), all personal data (pii), every run of three\ndigits (numbers), or single kinds such as "
       "name,ssn",
       [](auto& o, const std::string& kinds) { o.rules.redaction.add(kinds); },
       [](auto& o) { return o.rules.redaction.names(); }},
      flag(
          "multichannel", Section::channels, "Transcribe each channel, and merge the turns by time",
          [](auto& o) -> auto& { return o.audio.keeps_channels_apart; }),
      count(
          "track", Section::audio, kMaxTracks, "Transcribe only this audio track, counted from 1",
          [](auto& o) -> auto& { return o.audio.track; }),
      {.name = "channel_name", .values = [](auto& o) { return o.channel_names; }},
      {.name = "raw",
       .values =
           [](auto& o) {
             const std::optional<RawFormat>& raw = o.audio.raw;
             return unless_empty(raw ? fmt::format("{} {} {}", raw->encoding, raw->sample_rate, raw->channels) : "");
           }},
      flag(
          "diarize", Section::speakers, "Say who spoke each word", [](auto& o) -> auto& { return o.diarizes; }),
      {"speakers", Section::speakers, "N", "How many speak, such as 2 or 2-4; implies --diarize", set_speakers,
       [](auto& o) {
         return unless_empty(o.speakers ? fmt::format("{}-{}", o.speakers->least, o.speakers->most) : "");
       }},
      {.name = "keep_keys", .values = [](auto& o) { return o.kept_keys; }},
  };
  return kTable;
}

std::string Option::hyphenated() const {
  std::string text = name;
  std::ranges::replace(text, '_', '-');
  return text;
}

std::string identity_of(const TranscribeOptions& options) {
  std::string text;
  for (const Option& option : option_table()) {
    for (const std::string& value : option.values(options))
      text += fmt::format("\n{} {} {}", option.hyphenated(), value.size(), value);
  }
  return text;
}

int count_in(std::string_view value, int most) {
  int count = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
  if (error == std::errc() && end == value.data() + value.size() && count >= 1 && count <= most) return count;
  throw Error(ErrorCode::usage, "must be a whole number from 1 to {}, not '{:.40}'", most, value);
}

}  // namespace voxmill
