#include "jobs/columns.h"

#include <algorithm>
#include <vector>

#include "base/ascii.h"
#include "base/error.h"
#include "hub/url.h"
#include "jobs/paths.h"
#include "text/rules/list_file.h"

namespace voxmill {
namespace {

std::optional<std::filesystem::path> file_named(const std::string& cell, const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::path path = std::filesystem::canonical(find_spelling(folder, cell), error);
  return !error && std::filesystem::is_regular_file(path, error) ? std::optional(path) : std::nullopt;
}

}  // namespace

std::string canonical_key(std::string_view name) {
  std::string letters = ascii_lower_case(name);
  std::erase_if(letters, [](char byte) { return byte == ' ' || byte == '_' || byte == '-'; });
  if (const std::size_t unit = letters.find('(');
      unit != letters.npos && is_among(letters.substr(unit), "(s) (sec) (secs) (seconds)")) {
    letters.erase(unit);
  }
  if (letters == "audiofilepath") return "audio_filepath";
  if (letters == "predtext") return "pred_text";
  const bool is_known = is_among(letters, "offset duration id language keyterms text") && !name.starts_with('_');
  return is_known ? letters : std::string(name);
}

bool may_repeat(const std::string& key, std::string_view json_value, const TranscribeOptions& options) {
  const Redaction& redaction = options.rules.redaction;
  const auto is_named = [&](const std::string& kept) {
    return ascii_lower_case(canonical_key(kept)) == ascii_lower_case(key);
  };
  if (!redaction || std::ranges::any_of(options.kept_keys, is_named)) return true;
  if (redaction.masks_entities()) return is_among(key, "audio_filepath id offset duration language");
  return !holds_transcript(key, json_value);
}

bool heads_recordings(std::string_view name) {
  return is_made_of(name,
                    "audio recording file path filepath filename fullname name url uri link wav media source location "
                    "audiofile audiopath audiourl audiofilepath recordingurl datei dateiname fichier archivo") &&
         !is_made_of(name, "name source location");
}

bool looks_like_recording(const std::string& cell, const std::filesystem::path& folder) {
  return is_url(cell) || has_media_name(cell) || file_named(cell, folder);
}

std::optional<std::size_t> recording_column(std::span<const std::string> names, std::span<const std::string> cells,
                                            const std::filesystem::path& folder) {
  std::vector<std::size_t> columns;
  std::vector<std::string> headed;  // what stands below a heading for recordings, and may be one
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string cell = column < cells.size() ? cells[column] : "";
    const bool is_recording = !cell.empty() && looks_like_recording(cell, folder);
    if (is_recording) columns.push_back(column);
    if (heads_recordings(names[column]) && (is_recording || cell.empty())) headed.push_back(cell);
  }
  // A recording that is missing must not make another column, such as a ticket's address, take its place.
  std::erase_if(columns, [&](std::size_t column) {
    const std::string name = std::filesystem::path(cells[column]).filename();
    return !headed.empty() && std::ranges::none_of(headed, [&](const std::string& cell) {
      return cell == cells[column] || (!name.empty() && cell.ends_with(name));
    });
  });
  const auto narrow_to = [&](const auto& is_likelier) {
    if (std::ranges::any_of(columns, is_likelier)) std::erase_if(columns, std::not_fn(is_likelier));
  };
  // PowerShell gives a file's name in several forms, of which some lead nowhere.
  narrow_to([&](std::size_t column) { return is_url(cells[column]) || file_named(cells[column], folder); });
  narrow_to([&](std::size_t column) { return heads_recordings(names[column]); });
  if (columns.empty()) return std::nullopt;
  const auto file = file_named(cells[columns[0]], folder);
  for (const std::size_t other : std::span(columns).subspan(1)) {
    if (cells[other] == cells[columns[0]] || (file && file == file_named(cells[other], folder))) continue;
    throw Error(ErrorCode::bad_manifest_row,
                R"(both "{:.40}" and "{:.40}" may name the recordings; rename the one that does to "audio_filepath")",
                names[columns[0]], names[other]);
  }
  return columns[0];
}

}  // namespace voxmill
