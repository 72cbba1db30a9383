#include "text/rules/numerals.h"

#include "text/rules/numbers/amounts.h"
#include "text/rules/numbers/clock_times.h"
#include "text/rules/numbers/dates.h"
#include "text/rules/numbers/digit_strings.h"
#include "text/rules/numbers/lone_numbers.h"
#include "text/rules/numbers/number.h"
#include "text/rules/numbers/phrase.h"
#include "text/rules/numbers/tokens.h"

namespace voxmill {
namespace numbers {
namespace {

// The phrases whose own words say what they are. Each reader looks only a bounded way ahead.
Phrase read_known_phrase(Place place) {
  for (const auto read : {read_date, read_blood_pressure, read_clock_time, read_set_phrase, read_hyphenated_digits,
                          read_money, read_measure}) {
    if (Phrase phrase = read(place); !phrase.empty()) return phrase;
  }
  return {};
}

Phrase read_phrase(Place place) {
  if (Phrase known = read_known_phrase(place); !known.empty()) return known;
  if (Phrase row = read_numbers_in_a_row(place, read_known_phrase); !row.empty()) return row;
  const auto number = read_number(place);
  return {number ? lone_number(place, *number) : Piece()};
}

}  // namespace
}  // namespace numbers

std::vector<Word> with_numerals(std::span<const Word> words) {
  const std::vector<numbers::Token> tokens = numbers::tokens_of(words);
  std::vector<numbers::Piece> pieces;
  for (std::size_t at = 0; at < tokens.size();) {
    for (numbers::Piece& piece : numbers::read_phrase({tokens, at})) {
      at += piece.length;
      pieces.push_back(std::move(piece));
    }
  }
  return numbers::words_of(pieces, tokens, words);
}

}  // namespace voxmill
