#include "text/rules/numerals.h"

#include "text/rules/numbers/ambiguity.h"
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
  for (const auto read : {read_date, read_blood_pressure, read_clock_time, read_set_phrase, read_money, read_measure}) {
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

std::vector<Word> rewritten(std::span<const Word> words, std::vector<Warning>& doubts) {
  const std::vector<Token> tokens = tokens_of(words);
  std::vector<Piece> pieces;
  for (std::size_t at = 0; at < tokens.size();) {
    for (Piece& piece : read_phrase({tokens, at})) {
      if (const std::size_t length = ambiguous_length({tokens, at}, piece)) {
        doubts.push_back({"ambiguous_number", "the words may be one number or two, and stay as they were heard",
                          tokens[at].start, tokens[at + length - 1].end, words[0].channel});
        pieces.push_back({length});
        at += length;
        break;
      }
      at += piece.length;
      pieces.push_back(std::move(piece));
    }
  }
  return words_of(pieces, tokens, words);
}

}  // namespace
}  // namespace numbers

std::vector<Word> with_numerals(std::span<const Word> words, std::vector<Warning>* warnings) {
  // What one pass joins, the next reads as if the model had written it: "4-1-1 dollars", "411 dollars", "$411".
  constexpr int kMostPasses = 5;
  std::vector<Word> result(words.begin(), words.end());
  std::vector<Warning> doubts;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    doubts.clear();
    std::vector<Word> next = numbers::rewritten(result, doubts);
    if (next == result) break;
    result = std::move(next);
  }
  if (warnings != nullptr) warnings->insert(warnings->end(), doubts.begin(), doubts.end());
  return result;
}

}  // namespace voxmill
