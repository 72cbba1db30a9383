#include <algorithm>
#include <charconv>
#include <set>
#include <tuple>
#include <vector>

#include "base/ascii.h"
#include "jobs/columns.h"
#include "jobs/manifest.h"
#include "jobs/manifest_row.h"
#include "jobs/paths.h"
#include "text/csv.h"
#include "text/rules/list_lines.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Cells = std::vector<std::string>;

constexpr std::string_view kSeparators = "\t;,|";
constexpr std::size_t kLinesToFindHeader = 100;
constexpr std::size_t kMostLinesInRow = 10'000;
constexpr const char* kSaveAsUtf8 = R"(save the file as UTF-8, which Excel calls "CSV UTF-8")";

bool is_path_key(const std::string& name) { return canonical_key(name) == "audio_filepath"; }

std::ptrdiff_t filled(const Cells& cells) { return std::ssize(cells) - std::ranges::count(cells, ""); }

bool may_be_path(const std::string& line) {
  const std::string extension = fs::path(line).extension();
  const bool has_extension = extension.size() == 4 && extension.find_first_not_of(".0123456789") != std::string::npos;
  return !line.starts_with('#') &&
         (has_extension || (line.find('/') != std::string::npos && line.find(' ') == std::string::npos));
}

class PathList final : public ManifestReader {
 public:
  PathList(TextFile& file, fs::path folder) : file_(file), folder_(std::move(folder)) {}

  // Passes over a title and a heading. Among names without an extension, only a known heading can be told.
  void skip_to(std::size_t first_recording) {
    const std::string first = only_cell(*file_.peek(first_recording));
    const bool is_unmistakable = has_media_name(first) || first.find("://") != std::string::npos;
    std::size_t count = 0;
    for (std::size_t ahead = 0; ahead < first_recording; ++ahead) {
      const std::string cell = only_cell(*file_.peek(ahead));
      if (heads_recordings(cell)) return file_.skip(ahead + 1);
      if (is_unmistakable && count == ahead && !may_be_path(cell)) ++count;
    }
    file_.skip(count);
  }

  std::optional<ManifestRow> next() override {
    for (; const std::string* line = file_.peek(); file_.skip()) {
      const std::string path = only_cell(*line);
      std::error_code ignored;
      const bool is_layout = path.empty() || path.starts_with('#') || heads_recordings(path);
      if (is_layout && !fs::is_regular_file(folder_ / path, ignored)) continue;
      ManifestRow row{fmt::format(":{}", file_.line_number())};
      row.input = is_utf8(path)
                      ? input_of_row({{"audio_filepath", path}}, folder_)
                      : Input{.error = Error(ErrorCode::bad_manifest_row, "the line is not UTF-8; {}", kSaveAsUtf8)};
      file_.skip();
      return row;
    }
    return std::nullopt;
  }

 private:
  TextFile& file_;
  fs::path folder_;
};

struct Header {
  char separator = ',';
  std::size_t lines_above = 0;
  Cells names;
  Cells first_row;  // that names a recording, if one does
};

// The row that names the columns lies above the first recording, and perhaps below a title.
std::optional<Header> find_header(TextFile& file, char separator, const fs::path& folder) {
  std::optional<Header> header;
  std::tuple<bool, bool, std::ptrdiff_t> best_rank;
  for (std::size_t ahead = 0; ahead < kLinesToFindHeader && file.peek(ahead) != nullptr; ++ahead) {
    Cells cells = parse_csv_record(*file.peek(ahead), separator).cells;
    if (std::ranges::any_of(cells, is_path_key)) return Header{separator, ahead, std::move(cells)};
    if (std::ranges::any_of(cells, [&](const std::string& cell) { return looks_like_recording(cell, folder); })) {
      if (header) header->first_row = std::move(cells);
      return header;
    }
    // Rows whose recording is not filled in may follow it.
    const auto is_figure = [](const std::string& cell) { return cell.find_first_of("0123456789") == 0; };
    const std::tuple rank(std::ranges::any_of(cells, heads_recordings), std::ranges::none_of(cells, is_figure),
                          filled(cells));
    if (filled(cells) < 2 || rank <= best_rank) continue;
    best_rank = rank;
    header = Header{separator, ahead, std::move(cells)};
  }
  return std::get<0>(best_rank) ? header : std::nullopt;
}

class Table final : public ManifestReader {
 public:
  Table(TextFile& file, fs::path folder, Header header)
      : file_(file), folder_(std::move(folder)), header_(std::move(header)), path_column_(find_path_column()) {
    file_.skip(header_.lines_above + 1);
    std::set<std::string> taken;
    for (const std::string& name : header_.names) {
      if (!is_utf8(name)) throw Error(ErrorCode::unreadable, "the header is not UTF-8; {}", kSaveAsUtf8);
      std::string& key = keys_.emplace_back(keys_.size() == path_column_ ? "audio_filepath" : canonical_key(name));
      if (key.empty()) key = fmt::format("column_{}", keys_.size());
      if (taken.insert(key).second) continue;
      if (is_among(key, "audio_filepath offset duration id language keyterms text pred_text")) {
        throw Error(ErrorCode::unreadable, R"(two columns are named "{}"; rename one)", key);
      }
      key += fmt::format("_{}", keys_.size());
    }
  }

  std::optional<ManifestRow> next() override {
    while (file_.peek() != nullptr) {
      ManifestRow row{fmt::format(":{}", file_.line_number())};
      const std::string text = take_record();
      const Cells cells = parse_csv_record(text, header_.separator).cells;
      // The header comes again where tables were joined.
      if (cells.empty() || cells == header_.names || is_comment(text, cells)) continue;
      try {
        check_row_size(text);
        if (!is_utf8(text)) throw Error(ErrorCode::bad_manifest_row, "the row is not UTF-8; {}", kSaveAsUtf8);
        row.input = input_of_row(object_of(cells), folder_);
        for (std::size_t column = 0; column < keys_.size(); ++column) {
          if (column >= cells.size() || cells[column].empty()) row.input.empty_columns.push_back(keys_[column]);
        }
      } catch (const Error& error) {
        row.input.error = error;
      }
      return row;
    }
    return std::nullopt;
  }

 private:
  std::size_t find_path_column() const {
    const Cells& names = header_.names;
    if (const auto named = std::ranges::find_if(names, is_path_key); named != names.end()) return named - names.begin();
    if (const auto column = recording_column(names, header_.first_row, folder_)) return *column;
    if (std::ranges::count_if(names, heads_recordings) != 1) {
      throw Error(ErrorCode::unreadable, R"(no one column names the recordings; call it "audio_filepath")");
    }
    return std::ranges::find_if(names, heads_recordings) - names.begin();
  }

  bool names_recording(const Cells& cells) const {
    return path_column_ < cells.size() && looks_like_recording(cells[path_column_], folder_);
  }

  // An id may be "#2".
  bool is_comment(const std::string& text, const Cells& cells) const {
    const bool has_path_cell = path_column_ > 0 && path_column_ < cells.size() && !text.starts_with("# ");
    return text.starts_with('#') && !has_path_cell && !names_recording(cells);
  }

  // A cell in quotes may take several lines. A quote that is never closed must not swallow the rows after it.
  std::string take_record() {
    const auto quotes_in = [&](std::string_view text) { return parse_csv_record(text, header_.separator).quotes; };
    std::string first = *file_.peek();
    file_.skip();
    if (first.find('"') == std::string::npos || quotes_in(first) != CsvRecord::Quotes::unclosed) return first;
    const bool has_recording = names_recording(parse_csv_record(first, header_.separator).cells);
    std::string text = first;
    for (std::size_t ahead = 0; ahead < kMostLinesInRow && text.size() <= TextFile::kMaxLineBytes; ++ahead) {
      const std::string* line = file_.peek(ahead);
      if (line == nullptr) break;
      const Cells alone = parse_csv_record(*line, header_.separator).cells;
      if (has_recording && alone.size() > 1 && names_recording(alone)) break;
      text += '\n' + *line;
      const CsvRecord::Quotes quotes = quotes_in('"' + *line);
      if (quotes == CsvRecord::Quotes::stray) break;
      if (quotes == CsvRecord::Quotes::unclosed) continue;
      file_.skip(ahead + 1);
      return text;
    }
    return first;
  }

  json object_of(const Cells& cells) const {
    if (cells.size() > keys_.size()) {
      throw Error(ErrorCode::bad_manifest_row,
                  "the row has {} cells and the header {}; put a cell that holds the separator in double quotes",
                  cells.size(), keys_.size());
    }
    json row = json::object();
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string& key = keys_[column];
      const std::string& cell = cells[column];
      if (cell.empty()) continue;
      row[key] = is_among(key, "offset duration") ? seconds_in(cell) : key == "keyterms" ? terms_in(cell) : json(cell);
    }
    return row;
  }

  // What is no plain number stays text, and is refused where it counts. So does "1,234", unless semicolons show that
  // the comma is a decimal one.
  json seconds_in(const std::string& cell) const {
    std::string digits = cell;
    const std::size_t comma = cell.find(',');
    const bool may_part_thousands = comma + 4 == cell.size() && !cell.starts_with('0') && header_.separator != ';';
    if (comma != std::string::npos && !may_part_thousands) digits[comma] = '.';
    double seconds = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), seconds);
    return error == std::errc() && end == digits.data() + digits.size() ? json(seconds) : json(cell);
  }

  static json terms_in(std::string cell) {
    if (cell.starts_with('[') && std::ranges::count(cell, '[') == 1 && cell.find('{') == std::string::npos) {
      json list = json::parse(cell, nullptr, false);
      return list.is_discarded() ? json(cell) : list;
    }
    std::ranges::replace(cell, '|', ';');
    std::ranges::replace(cell, '\n', ';');
    json terms = json::array();
    try {
      for (const std::string& term : parse_csv_record(cell, ';').cells) {
        if (!term.empty()) terms.push_back(term_of_line(term));
      }
    } catch (const Error&) {
      throw Error(ErrorCode::bad_manifest_row, R"("keyterms" must be terms with ; between them)");
    }
    return terms;
  }

  TextFile& file_;
  fs::path folder_;
  Header header_;
  std::size_t path_column_;
  Cells keys_;
};

// Where a list of paths would start. If `must_exist`, that first path is a file.
std::optional<std::size_t> first_path_line(TextFile& file, const fs::path& folder, bool must_exist) {
  for (std::size_t ahead = 0; ahead < kLinesToFindHeader && file.peek(ahead) != nullptr; ++ahead) {
    const std::string cell = only_cell(*file.peek(ahead));
    if (cell.starts_with('#') || !looks_like_recording(cell, folder)) continue;
    std::error_code ignored;
    return !must_exist || fs::exists(find_spelling(folder, cell), ignored) ? std::optional(ahead) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<ManifestReader> table_reader(TextFile& file, const fs::path& folder) {
  while (file.peek() != nullptr && only_cell(*file.peek()).empty()) file.skip();
  std::optional<Header> widest;
  for (const char separator : kSeparators) {
    std::optional<Header> header = find_header(file, separator, folder);
    if (header && filled(header->names) > (widest ? filled(widest->names) : 1)) widest = std::move(header);
  }
  // A title and a file's name may both hold a comma.
  if (widest && (std::ranges::any_of(widest->names, heads_recordings) || !first_path_line(file, folder, true))) {
    return std::make_unique<Table>(file, folder, *std::move(widest));
  }
  auto list = std::make_unique<PathList>(file, folder);
  if (const std::optional<std::size_t> first = first_path_line(file, folder, false)) {
    list->skip_to(*first);
  } else if (file.peek() != nullptr && !heads_recordings(only_cell(*file.peek()))) {
    // Its lines are not quoted, since it may be a transcript.
    throw Error(
        ErrorCode::unreadable,
        R"(is neither a list of recordings nor a table with a header; give one a line, or a first row that names the column "audio_filepath")");
  }
  return list;
}

}  // namespace voxmill
