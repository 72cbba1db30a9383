#include "text/subtitles.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/cues.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

std::string times_of(const Cue& cue, char decimal_mark) {
  const auto clock = [&](std::int64_t time) {
    return fmt::format("{:02}:{:02}:{:02}{}{:03}", time / 3'600'000, time / 60'000 % 60, time / 1000 % 60, decimal_mark,
                       time % 1000);
  };
  return fmt::format("{} --> {}\n", clock(cue.start), clock(cue.end));
}

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' '; }

// SRT has no escapes. An invisible word joiner keeps a player from seeing a tag, a style or an arrow.
std::string srt_text(std::string_view line) {
  std::string text;
  for (const char byte : line) {
    if (byte == '>' && text.ends_with("--")) text += "\u2060";
    text += is_control(byte) ? ' ' : byte;
    if (byte == '<' || byte == '{' || byte == '\\') text += "\u2060";
  }
  return text;
}

std::string vtt_text(std::string_view line) {
  std::string text;
  for (const char byte : line) {
    const char* escape = byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : byte == '&' ? "&amp;" : nullptr;
    text += escape != nullptr ? std::string(escape) : std::string(1, is_control(byte) ? ' ' : byte);
  }
  return text;
}

}  // namespace

std::string srt_of(std::span<const Word> words, std::span<const std::string> labels) {
  // Players refuse a file with no cue.
  if (words.empty()) return "1\n" + times_of({}, ',') + '\n';
  int indent = 0;
  for (const std::string& label : labels) indent = std::max(indent, static_cast<int>(display_width(label + ": ")));
  std::string text;
  for (int number = 0; const Cue& cue : cues_of(words, indent)) {
    text += fmt::format("{}\n{}", ++number, times_of(cue, ','));
    if (!labels.empty()) text += srt_text(labels[cue.label]) + ": ";
    for (const std::string& line : cue.lines) text += srt_text(line) + '\n';
    text += '\n';
  }
  return text;
}

std::string vtt_of(std::span<const Word> words, std::span<const std::string> labels) {
  std::string text = "WEBVTT\n\n";
  for (const Cue& cue : cues_of(words, 0)) {
    text += times_of(cue, '.');
    if (!labels.empty()) text += fmt::format("<v {}>", vtt_text(labels[cue.label]));
    for (const std::string& line : cue.lines) text += vtt_text(line) + '\n';
    text += '\n';
  }
  return text;
}

}  // namespace voxmill
