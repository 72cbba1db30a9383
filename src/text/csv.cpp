#include "text/csv.h"

#include <csv.h>

#include <algorithm>
#include <memory>

#include "base/ascii.h"

namespace voxmill {
namespace {

CsvRecord parse_with_quote(std::string_view text, char separator, char quote) {
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_quote(&parser, quote);
  const auto add_cell = [](void* bytes, std::size_t size, void* record) {
    static_cast<CsvRecord*>(record)->cells.emplace_back(without_spaces_around({static_cast<char*>(bytes), size}));
  };
  CsvRecord record;
  if (csv_parse(&parser, text.data(), text.size(), add_cell, nullptr, &record) < text.size()) {
    record.quotes = CsvRecord::Quotes::stray;
  } else if (csv_fini(&parser, add_cell, nullptr, &record) != 0) {
    record.quotes = CsvRecord::Quotes::unclosed;
  }
  while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
  return record;
}

}  // namespace

CsvRecord parse_csv_record(std::string_view text, char separator) {
  CsvRecord record = parse_with_quote(text, separator, '"');
  if (record.quotes != CsvRecord::Quotes::sound) record.cells = parse_with_quote(text, separator, '\0').cells;
  return record;
}

std::string only_cell(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t;,") + 1);
  line.remove_prefix(std::min(line.find_first_not_of(" \t;,"), line.size()));
  const CsvRecord record = parse_csv_record(line, '\0');
  return record.cells.empty() ? "" : record.cells[0];
}

std::string csv_text_cell(std::string_view text) {
  const std::string_view bare = without_spaces_around(text);
  const bool is_formula = bare.find_first_of("=+-@'") == 0 || text.find_first_of("\t\r") == 0;
  const bool is_figure =
      bare.find_first_of("0123456789") != bare.npos && bare.find_first_not_of("0123456789 .,:/-+%$()eE") == bare.npos;
  const std::string cell = (is_formula || is_figure ? "'" : "") + std::string(text);
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  return quoted;
}

}  // namespace voxmill
