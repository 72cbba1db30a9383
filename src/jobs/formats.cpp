#include "jobs/formats.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <vector>

#include "jobs/printable.h"
#include "text/csv.h"
#include "text/paragraphs.h"
#include "text/rttm.h"
#include "text/subtitles.h"
#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

constexpr std::array<std::string_view, 8> kNames = {"txt", "jsonl", "json", "srt",
                                                    "vtt", "csv",   "rttm", "redacted.wav"};

std::vector<std::string> channel_labels(const Transcript& transcript, std::span<const std::string> names) {
  std::vector<std::string> labels(names.begin(), names.end());
  while (std::ssize(labels) < transcript.channels) labels.push_back(fmt::format("channel {}", labels.size()));
  labels.resize(transcript.channels);
  return labels;
}

std::string csv_of(const RowOrigin& origin, const Transcript& transcript, std::span<const std::string> speakers) {
  std::string table(kCsvHeader);
  const std::string file = csv_text_cell(encode_utf8(decode_utf8(origin.audio_filepath.value_or(""))));
  for (const Segment& segment : segments_of(transcript.words)) {
    const bool is_named = segment.label() < std::ssize(speakers);
    table += fmt::format("{},{:.3f},{:.3f},{},{},{}\r\n", file, segment.start, segment.end, segment.channel,
                         is_named ? csv_text_cell(speakers[segment.label()]) : "", csv_text_cell(segment.text));
  }
  return table;
}

}  // namespace

std::string_view name_of(OutputFormat format) { return kNames.at(static_cast<std::size_t>(format)); }

std::optional<OutputFormat> format_named(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  return found - kNames.begin() < std::ssize(kOutputFormats)
             ? std::optional(static_cast<OutputFormat>(found - kNames.begin()))
             : std::nullopt;
}

void check_channel_name(const std::string& name) {
  if (!name.empty() && printable(name) == name && display_width(name) <= kMaxLabelColumns) return;
  throw Error(ErrorCode::usage, "'{}' is not a name of 1 to {} printable characters", name, kMaxLabelColumns);
}

std::vector<std::string> speaker_names(const Transcript& transcript, std::span<const std::string> channel_names) {
  std::vector<int> channels;  // by speaker
  for (const Word& word : transcript.words) {
    if (word.speaker == std::ssize(channels)) channels.push_back(word.channel);
  }
  std::vector<std::string> names;
  for (auto own = channels.begin(); own != channels.end(); ++own) {
    if (transcript.channels == 1 || *own >= std::ssize(channel_names)) {
      names.push_back(fmt::format("speaker {}", names.size()));
    } else {
      const auto earlier = std::count(channels.begin(), own, *own);
      names.push_back(channel_names[*own] + (earlier > 0 ? fmt::format(" {}", earlier + 1) : ""));
    }
  }
  return names;
}

std::string rttm_name_of(const RowOrigin& origin) {
  const auto value_of = [&](const char* key) {
    const nlohmann::json value =
        origin.other_keys.contains(key) ? nlohmann::json::parse(origin.other_keys.at(key)) : nlohmann::json("");
    return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
  };
  if (std::string id = value_of("id"); !id.empty()) return id;
  const std::string stem = std::filesystem::path(origin.audio_filepath.value_or("")).stem();
  const std::string offset = value_of("offset");
  return (stem.empty() ? "recording" : stem) + (offset.empty() ? "" : '@' + offset);
}

std::string render(OutputFormat format, const RowOrigin& origin, const Transcript& transcript,
                   std::span<const std::string> channel_names) {
  std::vector<std::string> names = speaker_names(transcript, channel_names);
  std::vector<std::string> labels = names;
  // A lone channel may hold anyone, or everyone.
  if (names.empty() && transcript.channels > 1) {
    names.assign(channel_names.begin(), channel_names.end());
    labels = channel_labels(transcript, channel_names);
  }
  if (format == OutputFormat::txt) return plain_text(transcript, labels);
  if (format == OutputFormat::srt) return srt_of(transcript.words, labels);
  if (format == OutputFormat::vtt) return vtt_of(transcript.words, labels);
  if (format == OutputFormat::csv) return csv_of(origin, transcript, names);
  if (format == OutputFormat::rttm) {
    return rttm_of(transcript.words, labels.empty() ? channel_labels(transcript, {}) : labels, rttm_name_of(origin));
  }
  return json_row(origin, transcript, names) + '\n';
}

}  // namespace voxmill
