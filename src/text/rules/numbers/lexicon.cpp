#include "text/rules/numbers/lexicon.h"

namespace voxmill::numbers {
namespace {

struct NumberName {
  std::int64_t value;
  std::string_view cardinal, ordinal, plural;
};

// clang-format off
constexpr NumberName kNames[] = {
    {0, "zero"}, {1, "one", "first"}, {2, "two", "second"}, {3, "three", "third"}, {4, "four", "fourth"},
    {5, "five", "fifth"}, {6, "six", "sixth"}, {7, "seven", "seventh"}, {8, "eight", "eighth"}, {9, "nine", "ninth"},
    {10, "ten", "tenth"}, {11, "eleven", "eleventh"}, {12, "twelve", "twelfth"}, {13, "thirteen", "thirteenth"},
    {14, "fourteen", "fourteenth"}, {15, "fifteen", "fifteenth"}, {16, "sixteen", "sixteenth"},
    {17, "seventeen", "seventeenth"}, {18, "eighteen", "eighteenth"}, {19, "nineteen", "nineteenth"},
    {20, "twenty", "twentieth", "twenties"}, {30, "thirty", "thirtieth", "thirties"},
    {40, "forty", "fortieth", "forties"}, {50, "fifty", "fiftieth", "fifties"}, {60, "sixty", "sixtieth", "sixties"},
    {70, "seventy", "seventieth", "seventies"}, {80, "eighty", "eightieth", "eighties"},
    {90, "ninety", "ninetieth", "nineties"}, {100, "hundred", "hundredth"}, {1'000, "thousand", "thousandth"},
    {1'000'000, "million", "millionth"}, {1'000'000'000, "billion", "billionth"},
    {1'000'000'000'000, "trillion", "trillionth"}};
// clang-format on

static_assert(std::end(kNames)[-1].value == kLargestScale);

Kind kind_of(std::int64_t value) {
  if (value < 10) return Kind::unit;
  if (value < 20) return Kind::teen;
  return value < 100 ? Kind::ten : Kind::scale;
}

}  // namespace

std::optional<NumberWord> number_word(std::string_view word) {
  if (word.empty()) return std::nullopt;
  for (const NumberName& name : kNames) {
    if (word == name.cardinal) return NumberWord{name.value, kind_of(name.value), Form::cardinal};
    if (word == name.ordinal) return NumberWord{name.value, kind_of(name.value), Form::ordinal};
    if (word == name.plural) return NumberWord{name.value, kind_of(name.value), Form::plural};
  }
  return std::nullopt;
}

std::string_view name_of(std::int64_t value, Form form) {
  for (const NumberName& name : kNames) {
    if (name.value != value) continue;
    if (form == Form::cardinal) return name.cardinal;
    return form == Form::ordinal ? name.ordinal : name.plural;
  }
  return {};
}

std::string_view suffix_of(std::int64_t value, Form form) {
  if (form != Form::ordinal) return form == Form::plural ? "s" : "";
  if (value / 10 % 10 == 1) return "th";
  const std::int64_t last = value % 10;
  return last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th";
}

}  // namespace voxmill::numbers
