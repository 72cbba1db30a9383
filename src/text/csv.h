#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace voxmill {

struct CsvRecord {
  enum class Quotes { sound, unclosed, stray };

  std::vector<std::string> cells;  // without the empty ones at its end
  Quotes quotes = Quotes::sound;   // if they are not, they count as any other character
};

CsvRecord parse_csv_record(std::string_view text, char separator);

// A line of a list with one column, which a spreadsheet may have put in quotes or among empty cells.
std::string only_cell(std::string_view line);

// Within quotes. A spreadsheet takes the cell for text, and never for a formula, a number or a date.
std::string csv_text_cell(std::string_view text);

}  // namespace voxmill
