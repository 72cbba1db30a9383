#include <algorithm>
#include <sstream>
#include <vector>

#include "base/ascii.h"
#include "base/json_text.h"
#include "jobs/columns.h"
#include "jobs/manifest.h"
#include "jobs/manifest_row.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// The library's words are "[ID] where - cause; last read: TOKEN", and a token may be megabytes long.
std::string_view cause_in(const json::exception& error) {
  std::string_view cause = error.what();
  cause = cause.substr(0, cause.find("; last read"));
  const std::size_t dash = cause.find(" - ");
  return (dash != cause.npos ? cause.substr(dash + 3) : cause.substr(cause.find(' ') + 1)).substr(0, 100);
}

void check_nesting(std::string_view text, int levels_above_rows) {
  if (!is_nested_over(text, kMaxManifestNesting + levels_above_rows)) return;
  throw Error(ErrorCode::limit_exceeded, "a row nests more than {} levels deep", kMaxManifestNesting);
}

json parse_line(std::string_view line) {
  constexpr const char* kCure = "write one JSON object a line, in UTF-8";
  check_row_size(line);
  // The parser would take it for the end of the line.
  if (line.find('\0') != line.npos) throw Error(ErrorCode::bad_manifest_row, "the row holds a NUL byte; {}", kCure);
  check_nesting(line, 0);
  try {
    return json::parse(line);
  } catch (const json::parse_error& error) {
    // No more than a word or a digit, since it may be part of a transcript that is to be redacted.
    std::string_view rest = line.substr(std::min(error.byte - 1, line.size()), 12);
    rest = rest.substr(0, rest.find_first_of(" -0123456789", 1));
    throw Error(ErrorCode::bad_manifest_row, "the row is not valid JSON at byte {}{} ({}); {}", error.byte,
                rest.empty() ? "" : fmt::format(", at '{}'", rest), cause_in(error), kCure);
  } catch (const json::out_of_range&) {
    throw Error(ErrorCode::bad_manifest_row, "the row has a number so large that it would overflow");
  }
}

void rename_key(json& row, const std::string& from, const std::string& to) {
  if (row.contains(to)) return;
  row[to] = std::move(row[from]);
  row.erase(from);
}

// A row that is written as NeMo's keeps its other keys, such as "ID", unless the audio would then be another part.
json with_canonical_keys(json row, const fs::path& folder) {
  if (row.is_string()) return {{"audio_filepath", row}};
  if (!row.is_object()) {
    throw Error(ErrorCode::bad_manifest_row, "the row is a JSON {}; write a JSON object for each", row.type_name());
  }
  const bool is_nemos = row.contains("audio_filepath");
  std::vector<std::string> names;
  std::vector<std::string> cells;
  for (const auto& [key, value] : row.get_ref<const json::object_t&>()) {
    names.push_back(key);
    if (!is_nemos) cells.push_back(value.is_string() ? value.get<std::string>() : "");
  }
  for (const std::string& name : names) {
    const std::string key = canonical_key(name);
    if (!is_nemos || is_among(key, "offset duration")) rename_key(row, name, key);
  }
  if (row.contains("audio_filepath")) return row;
  if (const auto column = recording_column(names, cells, folder)) {
    row.erase(names[*column]);
    row["audio_filepath"] = cells[*column];
  }
  return row;
}

template <typename Parse>
Input input_of_json(const Parse& parse, const fs::path& folder) {
  try {
    return input_of_row(with_canonical_keys(parse(), folder), folder);
  } catch (const Error& error) {
    return {.error = error};
  }
}

class JsonLines final : public ManifestReader {
 public:
  JsonLines(TextFile& file, fs::path folder) : file_(file), folder_(std::move(folder)) {}

  std::optional<ManifestRow> next() override {
    for (; const std::string* line = file_.peek(); file_.skip()) {
      if (line->size() <= TextFile::kMaxLineBytes && without_spaces_around(*line).empty()) continue;
      ManifestRow row{fmt::format(":{}", file_.line_number()),
                      input_of_json([&] { return parse_line(*line); }, folder_)};
      file_.skip();
      return row;
    }
    return std::nullopt;
  }

 private:
  TextFile& file_;
  fs::path folder_;
};

// Arrays of rows, or rows that take several lines each.
class JsonDocument final : public ManifestReader {
 public:
  JsonDocument(TextFile& file, fs::path folder) : folder_(std::move(folder)) {
    constexpr std::size_t kMaxBytes = std::size_t{256} << 20;
    std::optional<std::string> text = file.whole(kMaxBytes);
    if (!text) {
      throw Error(ErrorCode::limit_exceeded, "the JSON is over {} MiB; write one object a line, as jq -c '.[]' does",
                  kMaxBytes >> 20);
    }
    check_nesting(*text, 1);
    stream_.str(*std::move(text));
  }

  std::optional<ManifestRow> next() override {
    while (taken_ == rows_.size()) {
      if ((stream_ >> std::ws).eof()) return std::nullopt;
      read_value();
    }
    return ManifestRow{fmt::format(": item {}", ++count_),
                       input_of_json([&] { return std::move(rows_[taken_++]); }, folder_)};
  }

 private:
  void read_value() {
    json value;
    try {
      stream_ >> value;
    } catch (const json::exception& error) {
      const std::streamoff read = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
      throw Error(
          ErrorCode::unreadable, "line {} is not valid JSON in UTF-8 ({})",
          1 + std::ranges::count(stream_.view().substr(0, read), '\n'),
          dynamic_cast<const json::parse_error*>(&error) != nullptr ? cause_in(error) : "a number is too large");
    }
    rows_ = value.is_array() ? std::move(value.get_ref<json::array_t&>()) : json::array_t(1, value);
    taken_ = 0;
  }

  fs::path folder_;
  std::istringstream stream_;
  json::array_t rows_;
  std::size_t taken_ = 0;  // of rows_
  std::size_t count_ = 0;
};

}  // namespace

std::unique_ptr<ManifestReader> json_reader(TextFile& file, const fs::path& folder) {
  const std::string_view head = without_spaces_around(file.head());
  if (head.starts_with('[') || without_spaces_around(head.substr(0, head.find_first_of("\r\n"))) == "{") {
    return std::make_unique<JsonDocument>(file, folder);
  }
  return std::make_unique<JsonLines>(file, folder);
}

}  // namespace voxmill
