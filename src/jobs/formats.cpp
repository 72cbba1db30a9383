#include "jobs/formats.h"

#include <algorithm>
#include <array>
#include <vector>

#include "jobs/printable.h"
#include "text/csv.h"
#include "text/paragraphs.h"
#include "text/subtitles.h"
#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

constexpr std::array<std::string_view, 6> kNames = {"txt", "jsonl", "json", "srt", "vtt", "csv"};

std::vector<std::string> labels_of(const Transcript& transcript, std::span<const std::string> names) {
  if (transcript.channels == 1) return {};
  std::vector<std::string> labels(names.begin(), names.end());
  while (std::ssize(labels) < transcript.channels) labels.push_back(fmt::format("channel {}", labels.size()));
  labels.resize(transcript.channels);
  return labels;
}

std::string csv_of(const RowOrigin& origin, const Transcript& transcript, std::span<const std::string> speakers) {
  std::string table(kCsvHeader);
  const std::string file = csv_text_cell(encode_utf8(decode_utf8(origin.audio_filepath.value_or(""))));
  for (const Segment& segment : segments_of(transcript.words)) {
    const bool is_named = segment.channel < std::ssize(speakers);
    table += fmt::format("{},{:.3f},{:.3f},{},{},{}\r\n", file, segment.start, segment.end, segment.channel,
                         is_named ? csv_text_cell(speakers[segment.channel]) : "", csv_text_cell(segment.text));
  }
  return table;
}

}  // namespace

std::string_view name_of(OutputFormat format) { return kNames.at(static_cast<std::size_t>(format)); }

std::optional<OutputFormat> format_named(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  return found != kNames.end() ? std::optional(static_cast<OutputFormat>(found - kNames.begin())) : std::nullopt;
}

void check_channel_name(const std::string& name) {
  if (!name.empty() && printable(name) == name && display_width(name) <= kMaxLabelColumns) return;
  throw Error(ErrorCode::usage, "'{}' is not a name of 1 to {} printable characters", name, kMaxLabelColumns);
}

std::string render(OutputFormat format, const RowOrigin& origin, const Transcript& transcript,
                   std::span<const std::string> channel_names) {
  // A lone channel may hold anyone, or everyone.
  if (transcript.channels == 1) channel_names = {};
  const std::vector<std::string> labels = labels_of(transcript, channel_names);
  if (format == OutputFormat::txt) return plain_text(transcript, labels);
  if (format == OutputFormat::srt) return srt_of(transcript.words, labels);
  if (format == OutputFormat::vtt) return vtt_of(transcript.words, labels);
  if (format == OutputFormat::csv) return csv_of(origin, transcript, channel_names);
  return json_row(origin, transcript, channel_names) + '\n';
}

}  // namespace voxmill
