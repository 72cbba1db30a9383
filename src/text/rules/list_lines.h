#pragma once

// The lines of a list, as people type them and as spreadsheets save them. All throw Error for what is ambiguous.

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace voxmill {

inline constexpr std::size_t kMaxPhraseCharacters = 100;

// In NFC, with single spaces, and without a cell's quotes.
std::string tidy_phrase(std::string_view given);

// The same without a bullet or empty cells. It refuses what looks like several terms.
std::string term_of_line(std::string_view line);

// A phrase, and what to write for it.
using Replacement = std::pair<std::string, std::string>;

// Where a table holds the two. Without a header that says so, a row has no other cells.
struct ReplacementColumns {
  char separator = ',';
  std::size_t phrase = 0;
  std::size_t text = 1;
  std::size_t count = 2;
};

// From two filled cells, or from the two sides of "=>", of which the second may be empty. None for any other line.
std::optional<Replacement> replacement_of_line(std::string_view line, const ReplacementColumns& columns);

}  // namespace voxmill
