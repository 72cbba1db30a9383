#include "transcript/json_row.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string_view>

#include "base/json_text.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

constexpr std::string_view kReferencePrefix = "reference_";
constexpr std::array<std::string_view, 9> kOwnKeys = {"audio_filepath", "duration", "model",    "language", "text",
                                                      "words",          "segments", "warnings", "error"};

// Bytes that are not UTF-8, as a file's name may hold, become U+FFFD.
std::string json_string(std::string_view text) { return json_text(nlohmann::json(text)); }

std::string string_or_null(const std::optional<std::string>& text) { return text ? json_string(*text) : "null"; }

// The library would print the shortest form, and the format promises three decimals.
std::string json_number(double value) { return std::isfinite(value) ? fmt::format("{:.3f}", value) : "null"; }

std::string speaker_member(int label, std::span<const std::string> speakers) {
  return label >= 0 && label < std::ssize(speakers) ? R"(,"speaker":)" + json_string(speakers[label]) : "";
}

std::string json_of(const Word& word, std::span<const std::string> speakers) {
  return fmt::format(R"({{"word":{},"start":{},"end":{},"confidence":{},"channel":{}{}{}}})", json_string(word.text),
                     json_number(word.start), json_number(word.end), json_number(word.confidence), word.channel,
                     speaker_member(word.speaker, speakers),
                     word.replaced.empty() ? "" : R"(,"replaced":)" + json_string(word.replaced));
}

std::string json_of(const Segment& segment, std::span<const std::string> speakers) {
  return fmt::format(R"({{"start":{},"end":{},"text":{},"channel":{}{}}})", json_number(segment.start),
                     json_number(segment.end), json_string(segment.text), segment.channel,
                     speaker_member(segment.label(), speakers));
}

std::string json_of(const Warning& warning) {
  std::string json =
      fmt::format(R"({{"code":{},"message":{})", json_string(warning.code), json_string(warning.message));
  if (warning.start) json += R"(,"start":)" + json_number(*warning.start);
  if (warning.end) json += R"(,"end":)" + json_number(*warning.end);
  return json + fmt::format(R"(,"channel":{}}})", warning.channel ? std::to_string(*warning.channel) : "null");
}

template <typename Item, typename... Context>
std::string json_of(const std::vector<Item>& items, Context... context) {
  std::string json = "[";
  for (const Item& item : items) {
    if (json.size() > 1) json += ',';
    json += json_of(item, context...);
  }
  return json + ']';
}

// "text" becomes "reference_text", so a "reference_text" beside it must move on as well.
bool needs_prefix(std::string_view key, const RowOrigin& origin) {
  while (key.starts_with(kReferencePrefix)) key.remove_prefix(kReferencePrefix.size());
  return std::find(kOwnKeys.begin(), kOwnKeys.end(), key) != kOwnKeys.end() && origin.other_keys.contains(key);
}

// JSON allows these raw, but a terminal obeys U+007F to U+009F, and some readers split lines at U+2028 and U+2029.
std::string escape_remaining_controls(std::string_view json) {
  std::string escaped;
  escaped.reserve(json.size());
  while (!json.empty()) {
    std::size_t size = 1;
    if (json[0] == '\x7f') {
      escaped += "\\u007f";
    } else if (json[0] == '\xc2' && json.size() > 1 && static_cast<unsigned char>(json[1]) < 0xa0) {
      escaped += fmt::format("\\u{:04x}", static_cast<unsigned char>(json[1]));
      size = 2;
    } else if (json.starts_with("\u2028") || json.starts_with("\u2029")) {
      escaped += json.starts_with("\u2028") ? "\\u2028" : "\\u2029";
      size = 3;
    } else {
      escaped += json[0];
    }
    json.remove_prefix(size);
  }
  return escaped;
}

std::string error_member(const Error& error) {
  return fmt::format(R"("error":{{"code":{},"message":{}}})", json_string(name_of(error.code())),
                     json_string(error.what()));
}

std::string row_around(std::string_view members, const RowOrigin& origin) {
  std::string row = fmt::format(R"({{"audio_filepath":{},{})", string_or_null(origin.audio_filepath), members);
  for (const auto& [key, value] : origin.other_keys) {
    const std::string name = needs_prefix(key, origin) ? std::string(kReferencePrefix) + key : key;
    row += fmt::format(",{}:{}", json_string(name), value);
  }
  row += '}';
  return escape_remaining_controls(row);
}

// The origin's keys keep their names.
std::string row_ending_in(std::string_view last_key, const std::string& last_member, const RowOrigin& origin) {
  std::string members;
  for (const auto& [key, value] : origin.other_keys) {
    if (key != last_key) members += fmt::format("{}:{},", json_string(key), value);
  }
  return row_around(members + last_member, {origin.audio_filepath});
}

}  // namespace

std::string json_row(const RowOrigin& origin, const Transcript& transcript, std::span<const std::string> speakers) {
  return row_around(
      fmt::format(R"("duration":{},"model":{},"language":{},"text":{},"words":{},"segments":{},"warnings":{})",
                  json_number(transcript.duration), json_string(transcript.model),
                  string_or_null(transcript.language ? transcript.language : origin.language),
                  json_string(text_of(transcript.words)), json_of(transcript.words, speakers),
                  json_of(segments_of(transcript.words), speakers), json_of(transcript.warnings)),
      origin);
}

std::string json_row(const RowOrigin& origin, const Error& error) { return row_around(error_member(error), origin); }

std::string manifest_row(const RowOrigin& origin, const Error& error) {
  return row_ending_in("error", error_member(error), origin);
}

std::string manifest_row(const RowOrigin& origin, const std::vector<Warning>& warnings) {
  return row_ending_in("warnings", R"("warnings":)" + json_of(warnings), origin);
}

}  // namespace voxmill
