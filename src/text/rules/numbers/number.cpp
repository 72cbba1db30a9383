#include "text/rules/numbers/number.h"

#include "text/rules/numbers/cardinal.h"
#include "text/rules/numbers/context.h"
#include "text/rules/numbers/units.h"

namespace voxmill::numbers {
namespace {

constexpr std::int64_t kMillion = 1'000'000;
constexpr std::size_t kMostDigits = 16;

std::string with_commas(std::string_view digits) {
  std::string text;
  for (std::size_t at = 0; at < digits.size(); ++at) {
    if (at > 0 && (digits.size() - at) % 3 == 0) text += ',';
    text += digits[at];
  }
  return text;
}

// 2,000,000 becomes 2 million.
void name_large_scale(Number& number) {
  if (!number.decimals.empty() || !number.scale.empty() || number.form != Form::cardinal) return;
  const std::int64_t value = number.value();
  for (std::int64_t scale = kMillion; scale <= kLargestScale; scale *= 1000) {
    if (value < scale || value / scale > 999 || value % scale != 0) continue;
    number.whole = std::to_string(value / scale);
    number.scale = name_of(scale, Form::cardinal);
  }
}

Number number_of(const Whole& whole) {
  return {.whole = std::to_string(whole.value), .form = whole.form, .length = whole.length};
}

std::optional<Number> read_figure(std::string_view text) {
  Number number;
  for (const Currency& currency : kCurrencies) {
    if (number.currency != nullptr || !text.starts_with(currency.symbol)) continue;
    number.currency = &currency;
    text.remove_prefix(currency.symbol.size());
  }
  const std::string_view grouped = text.substr(0, text.find_first_not_of("0123456789,"));
  const std::string_view rest = text.substr(grouped.size());
  number.whole = grouped;
  const bool has_commas = std::erase(number.whole, ',') > 0;
  if (has_commas && (with_commas(number.whole) != grouped || grouped[0] == '0')) return std::nullopt;
  if (rest.starts_with('.') && is_digits(rest.substr(1))) {
    number.decimals = rest.substr(1);
    if (number.whole.empty()) number.whole.push_back('0');
  } else if (!rest.empty()) {
    if (number.value() < 1 || number.currency != nullptr) return std::nullopt;
    if (rest == suffix_of(number.value(), Form::ordinal)) {
      number.form = Form::ordinal;
    } else if (is_among(rest, "s 's ’s") && number.value() % 10 == 0) {
      number.form = Form::plural;
    } else {
      return std::nullopt;
    }
  }
  if (has_commas) name_large_scale(number);
  return number.whole.empty() ? std::nullopt : std::optional(number);
}

// The digits after "point", which is at `place`. Gives how many tokens they and it take.
std::size_t read_decimals(Place place, std::string& decimals) {
  if (place->text != "point" || (place + 1).ahead().empty()) return 0;
  std::size_t length = 1;
  for (;; ++length) {
    const Place next = place + length;
    if (length > 1 && (!next.is_close() || starts_a_count(next))) break;
    const auto digit = is_oh(next) ? 0 : read_digit(next);
    // In "point five two hundred", the "two" is not ours.
    if (!digit || (length > 1 && scale_at(next + 1) == 100)) break;
    decimals += static_cast<char>('0' + *digit);
  }
  if (length > 1) {
    // "Point zero twenty five" and the eighths go on, while "point five twenty" may be two numbers.
    const auto pair = (place + length)->name ? read_two_digits(place + length) : std::nullopt;
    if (!pair || pair->form != Form::cardinal || pair->value < 10) return length;
    const std::string longer = decimals + std::to_string(pair->value);
    if (decimals != "0" && !is_among(longer, "125 375 625 875 0625")) return length;
    decimals = longer;
    return length + pair->length;
  }
  if (is_digits((place + 1)->text) && (place + 1)->text.size() <= 3) {
    decimals = (place + 1)->text;
    return 2;
  }
  const auto pair = read_two_digits(place + 1);
  if (!pair || pair->form != Form::cardinal) return 0;
  decimals = std::to_string(pair->value);
  return 1 + pair->length;
}

// "At this point five milligrams is enough" has no decimal. `end` is what would follow the decimal.
bool is_the_noun_point(Place point, Place end) {
  const std::string_view before = point.behind();
  if (is_among(before, "this that some which what any") && is_among(point.behind(2), "at by from to until past")) {
    return true;
  }
  if (is_among(before, "bullet main key good last next first second third pressure trigger set")) return true;
  return is_determiner(before) && !is_unit_or_currency(end);
}

void take_fraction(Place place, Number& number) {
  if (number.form != Form::cardinal || !number.decimals.empty() || !number.scale.empty()) return;
  const Place next = place + number.length;
  if (next.ahead() == "and" && is_among(next.ahead(1), "a one 1") && next.ahead(2) == "half" &&
      place.behind() != "between") {
    // Half of the last scale, as in "a million and a half".
    const std::int64_t scale = scale_at(next - 1);
    if (scale > 0) name_large_scale(number);
    if (scale > 0 && number.scale.empty()) {
      number.whole = std::to_string(number.value() + scale / 2);
    } else {
      number.decimals.push_back('5');
    }
    number.length += 3;
    return;
  }
  const bool is_at_one_point = number.whole == "1" && place.behind() == "at" &&
                               (place.behind(2).empty() || is_among(place.behind(2), "and but so then"));
  if (next.is_close() && !is_at_one_point) number.length += read_decimals(next, number.decimals);
}

// The scale after "2.5" or "$3".
void take_late_scale(Place place, Number& number) {
  const Place next = place + number.length;
  const std::int64_t scale = scale_at(next);
  if (scale == 0 || next->name->form != Form::cardinal || number.form != Form::cardinal || !number.scale.empty())
    return;
  if (number.decimals.empty() && (number.currency == nullptr || number.value() < 1)) return;
  if (scale >= kMillion) {
    number.scale = name_of(scale, Form::cardinal);
  } else if (const std::size_t zeros = scale == 100 ? 2 : 3; number.decimals.size() <= zeros && number.value() > 0) {
    number.decimals.resize(zeros, '0');
    number.whole += number.decimals;
    number.decimals.clear();
  } else {
    return;
  }
  ++number.length;
}

std::optional<Number> read_bare_decimal(Place place) {
  Number number{.whole = "0"};
  const std::size_t start = is_oh(place) && (place + 1).is_close() ? 1 : 0;
  const std::size_t length = read_decimals(place + start, number.decimals);
  number.length = start + length;
  // The number before has refused this "point", as in "at one point" and "one point two point three".
  const bool was_refused = place.is_close() && (is_among(place.behind(), "one 1") ||
                                                (follows_a_number(place) && !is_unit_or_currency(place + length)));
  if (length == 0 || (start == 0 && (was_refused || is_the_noun_point(place, place + length)))) return std::nullopt;
  return number;
}

}  // namespace

std::int64_t Number::value() const {
  const bool is_code = whole.empty() || whole.size() > kMostDigits || (whole.size() > 1 && whole[0] == '0');
  return is_code ? -1 : std::stoll(whole);
}

std::optional<Number> read_number(Place place) {
  const auto spoken = read_spoken_whole(place);
  std::optional<Number> number = spoken ? number_of(*spoken) : read_figure(place->text);
  if (!number) number = read_bare_decimal(place);
  if (!number) return std::nullopt;
  take_fraction(place, *number);
  take_late_scale(place, *number);
  if (spoken || is_unit_or_currency(place + number->length) || number->currency != nullptr) name_large_scale(*number);
  return number;
}

std::optional<Number> read_short_hundreds(Place place) {
  const int hundreds = read_digit(place).value_or(0);
  const auto rest = hundreds > 0 ? read_two_digits(place + 1) : std::nullopt;
  if (!rest || rest->form != Form::cardinal) return read_number(place);
  Number number = number_of({std::int64_t{100} * hundreds + rest->value, 1 + rest->length});
  take_fraction(place, number);
  return number;
}

std::string digits_of(const Number& number, Commas commas) {
  std::string text = commas == Commas::with && number.value() > 0 ? with_commas(number.whole) : number.whole;
  if (!number.decimals.empty()) text.append(".").append(number.decimals);
  if (!number.scale.empty()) text.append(" ").append(number.scale);
  return text.append(suffix_of(number.value(), number.form));
}

}  // namespace voxmill::numbers
