#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "transcript/json_row.h"

namespace voxmill {

enum class OutputFormat { txt, jsonl, json, srt, vtt, csv, rttm, redacted_audio };

// Those of text.
inline constexpr std::array kOutputFormats = {OutputFormat::txt, OutputFormat::jsonl, OutputFormat::json,
                                              OutputFormat::srt, OutputFormat::vtt,   OutputFormat::csv,
                                              OutputFormat::rttm};

// Excel takes a file for UTF-8 only if it starts with a byte-order mark.
inline constexpr std::string_view kCsvHeader =
    "\xef\xbb\xbf"
    "audio_filepath,start,end,channel,speaker,text\r\n";

// A format's name is also its extension.
std::string_view name_of(OutputFormat format);
std::optional<OutputFormat> format_named(std::string_view name);

// Throws `usage` unless it can label a line of any format.
void check_channel_name(const std::string& name);

// By their numbers, and none if the words have no speakers. Those of a named channel take its name.
std::vector<std::string> speaker_names(const Transcript& transcript, std::span<const std::string> channel_names);

// Its "id", or else its file's bare name with any offset.
std::string rttm_name_of(const RowOrigin& origin);

// A whole file.
std::string render(OutputFormat format, const RowOrigin& origin, const Transcript& transcript,
                   std::span<const std::string> channel_names);

}  // namespace voxmill
