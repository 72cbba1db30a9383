#include "text/scoring/english_numbers.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "text/rules/numbers/lexicon.h"

namespace voxmill {
namespace {

using Words = std::vector<std::string>;
using WordSpan = std::span<const std::string>;
using numbers::Currency;
using numbers::Form;
using numbers::kCurrencies;
using numbers::kLargestScale;

// A number, and how many words it took.
struct Reading {
  std::int64_t value = 0;
  std::size_t length = 0;
  Form form = Form::cardinal;

  bool can_go_on() const { return form == Form::cardinal; }
};

bool is_ascii_digit(char character) { return character >= '0' && character <= '9'; }
std::string_view word_at(WordSpan words, std::size_t at) { return at < words.size() ? words[at] : std::string_view(); }

bool is_numeral(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789.") == word.npos && std::ranges::count(word, '.') <= 1;
}

std::optional<Reading> read_name(std::string_view word, std::int64_t least, std::int64_t most) {
  const auto name = numbers::number_word(word);
  if (!name || name->value < least || name->value > most) return std::nullopt;
  return Reading{name->value, 1, name->form};
}

Reading read_below_hundred(WordSpan words) {
  const Reading first = read_name(word_at(words, 0), 1, 90).value_or(Reading{});
  const auto unit = first.value >= 20 && first.can_go_on() ? read_name(word_at(words, 1), 1, 9) : std::nullopt;
  return unit ? Reading{first.value + unit->value, 2, unit->form} : first;
}

// The longest number at the start of `words` that names only scales below `limit`. Its length is 0 if there is none.
Reading read_whole(WordSpan words, std::int64_t limit, bool begins_number) {
  Reading number = read_below_hundred(words);
  if (number.length == 0 && begins_number) {
    // "a hundred", or "hundred" alone
    const std::size_t article = word_at(words, 0) == "a" ? 1 : 0;
    const auto scale = read_name(word_at(words, article), 100, limit - 1);
    if (scale && (article == 0 || scale->can_go_on())) number = {1, article};
  }
  std::int64_t last_scale = 1;
  while (number.value > 0 && number.can_go_on()) {
    // Only hundreds are multiplied again, which also keeps the value far from overflow.
    const auto scale = last_scale <= 100 ? read_name(word_at(words, number.length), last_scale * 10, limit - 1)
                                         : std::optional<Reading>();
    if (!scale || scale->value < 100) break;
    last_scale = scale->value;
    number = {number.value * scale->value, number.length + 1, scale->form};
    if (!number.can_go_on()) break;
    const std::size_t start = number.length + (word_at(words, number.length) == "and" ? 1 : 0);
    const Reading rest = read_whole(words.subspan(start), scale->value, false);
    // In "one hundred and two hundred", the "two" is not ours.
    const bool starts_another = read_name(word_at(words, start + rest.length), scale->value, scale->value).has_value();
    if (rest.length > 0 && !starts_another) number = {number.value + rest.value, start + rest.length, rest.form};
  }
  return number;
}

// "2.5" and 1000 give "2500".
std::string multiplied(std::string digits, std::int64_t scale) {
  std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  for (; scale > 1; scale /= 10) ++point;
  if (point < digits.size()) {
    digits.insert(point, 1, '.');
  } else {
    digits.resize(point, '0');
  }
  while (digits.size() > 1 && digits[0] == '0' && digits[1] != '.') digits.erase(0, 1);
  return digits;
}

// Takes "point one four" from the front of `words`, and gives ".14".
std::string take_decimals(WordSpan& words) {
  if (word_at(words, 0) != "point") return "";
  std::string decimals = ".";
  while (true) {
    const std::string_view word = word_at(words, decimals.size());
    const auto digit = word == "oh" ? Reading{} : read_name(word, 0, 9);
    if (!digit || !digit->can_go_on()) break;
    decimals += static_cast<char>('0' + digit->value);
  }
  if (decimals.size() == 1) return "";
  words = words.subspan(decimals.size());
  return decimals;
}

// Takes a number in words or digits from the front of `words`. Empty if there is none.
std::string take_number(WordSpan& words) {
  std::string digits(word_at(words, 0));
  if (is_numeral(digits)) {
    words = words.subspan(1);
  } else {
    const Reading whole = digits == "zero" ? Reading{0, 1} : read_whole(words, kLargestScale + 1, true);
    if (whole.length == 0) return "";
    words = words.subspan(whole.length);
    digits = std::to_string(whole.value).append(numbers::suffix_of(whole.value, whole.form));
    const std::string decimals = whole.can_go_on() ? take_decimals(words) : "";
    if (decimals.empty()) return digits;
    digits += decimals;
  }
  const auto scale = read_name(word_at(words, 0), 100, kLargestScale);
  if (!scale || !scale->can_go_on()) return digits;
  words = words.subspan(1);
  return multiplied(digits, scale->value);
}

void append_number(const std::string& digits, Words& result) { result.push_back(digits == "1" ? "one" : digits); }

void append_amount(const std::string& digits, const Currency& currency, Words& result) {
  const auto append = [&](const std::string& count, std::string_view one, std::string_view many) {
    append_number(count, result);
    result.emplace_back(count == "1" ? one : many);
  };
  const std::size_t point = digits.find('.');
  if (point == digits.npos || point + 3 != digits.size()) return append(digits, currency.one, currency.many);
  const std::string whole = digits.substr(0, point);
  const std::string hundredths = digits.substr(digits[point + 1] == '0' ? point + 2 : point + 1);
  if (whole != "0" || hundredths == "0") append(whole, currency.one, currency.many);
  if (hundredths != "0") append(hundredths, currency.hundredth, currency.hundredths);
}

// Whether `words` begins with the "and" of "five dollars and ten cents".
bool joins_an_amount(std::string_view before, WordSpan words) {
  if (words[0] != "and") return false;
  return std::ranges::any_of(kCurrencies, [&](const Currency& currency) {
    WordSpan rest = words.subspan(1);
    return (before == currency.one || before == currency.many) && !take_number(rest).empty() &&
           (word_at(rest, 0) == currency.hundredth || word_at(rest, 0) == currency.hundredths);
  });
}

bool is_letter_o(std::string_view word) { return word == "oh" || word == "o"; }

bool is_digit_word(std::string_view word) { return word == "one" || (word.size() == 1 && is_ascii_digit(word[0])); }

}  // namespace

Words with_numbers_in_digits(const Words& words) {
  Words result;
  for (WordSpan rest = words; !rest.empty();) {
    const Currency* currency = std::ranges::find(kCurrencies, rest[0], &Currency::symbol);
    if (currency != std::end(kCurrencies)) {
      rest = rest.subspan(1);
      // The symbol may follow its number, as in "5 €".
      if (is_numeral(word_at(rest, 0))) {
        append_amount(take_number(rest), *currency, result);
      } else {
        result.emplace_back(!result.empty() && result.back() == "one" ? currency->one : currency->many);
      }
    } else if (const std::string digits = take_number(rest); !digits.empty()) {
      append_number(digits, result);
    } else if (rest[0] == "mm") {
      if (!result.empty() && (is_numeral(result.back()) || result.back() == "one")) result.emplace_back("millimeters");
      rest = rest.subspan(1);
    } else {
      if (result.empty() || !joins_an_amount(result.back(), rest)) result.push_back(rest[0]);
      if (is_ascii_digit(rest[0][0])) std::erase(result.back(), '\'');  // 1920's
      rest = rest.subspan(1);
    }
  }
  return result;
}

Words with_digits_apart(const Words& words) {
  Words result;
  for (std::size_t at = 0; at < words.size(); ++at) {
    std::string_view word = words[at];
    const std::string_view next = word_at(words, at + 1);
    if ((word == "double" || word == "triple") && (is_digit_word(next) || is_letter_o(next))) {
      result.insert(result.end(), word == "double" ? 1 : 2, is_letter_o(next) ? "0" : std::string(next));
    } else if (is_letter_o(word)) {
      const bool is_zero = (!result.empty() && is_digit_word(result.back())) || is_digit_word(next) ||
                           (is_letter_o(next) && is_digit_word(word_at(words, at + 2)));
      result.emplace_back(is_zero ? "0" : word);
    } else {
      // The last digit of "1920s" keeps its ending.
      const std::string_view ending = word.substr(std::min(word.size(), word.find_first_not_of("0123456789")));
      for (; (ending.empty() || ending == "s") && word.size() > ending.size() + 1; word.remove_prefix(1)) {
        append_number({word[0]}, result);
      }
      append_number(std::string(word), result);
    }
  }
  return result;
}

}  // namespace voxmill
