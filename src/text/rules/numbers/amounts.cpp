#include "text/rules/numbers/amounts.h"

#include "text/rules/numbers/ambiguity.h"
#include "text/rules/numbers/cardinal.h"
#include "text/rules/numbers/context.h"
#include "text/rules/numbers/lone_numbers.h"
#include "text/rules/numbers/number.h"
#include "text/rules/numbers/units.h"

namespace voxmill::numbers {
namespace {

// "One oh five" is one number before any unit. "One eighty" is before "pounds" and "dollars", since a count would be of
// "eighty dollar" somethings. Before a dose it is only if drugs come in that strength, and no tablets are counted.
std::optional<Number> read_quantity(Place place) {
  // "Five oh milligrams", as said to rule out fifteen
  if (read_digit(place) > 0 && (place + 1).is_close() && is_oh(place + 1) && is_unit_or_currency(place + 2)) {
    return Number{.whole = std::to_string(*read_digit(place) * 10), .length = 2};
  }
  std::optional<Number> number = read_short_hundreds(place);
  if (!number) return std::nullopt;
  const Place end = place + number->length;
  const auto unit = read_unit(end);
  const Currency* currency = read_currency(end);
  const bool is_plural =
      (unit && unit->quantity == Quantity::vital) || (currency != nullptr && end->text == currency->many);
  const bool is_guess = number->value() >= 500 && number->value() % 100 <= 15;  // "five ten pounds"
  const bool is_second_strength = place.behind() == "slash";  // "five slash three twenty five milligrams"
  if (!is_oh(place + 1) && !is_second_strength && !is_one_strength(place, end) &&
      (!is_plural || is_guess || (place.is_close() && follows_a_number(place))))
    number = read_number(place);
  return number && number->form == Form::cardinal ? number : std::nullopt;
}

// Also with a sign that is a word of its own, as in "$ 25".
std::optional<Number> read_signed_quantity(Place place) {
  const Currency* sign = std::ranges::find(kCurrencies, place->text, &Currency::symbol);
  if (sign == std::end(kCurrencies) || !(place + 1).is_close()) return read_quantity(place);
  std::optional<Number> number = read_quantity(place + 1);
  if (!number || number->currency != nullptr) return std::nullopt;
  number->currency = sign;
  ++number->length;
  return number;
}

// The "and fifty cents" after an amount, or a last "fifty".
std::optional<Whole> read_hundredths(Place place, const Currency& currency) {
  if (place->gap == Gap::stop) return std::nullopt;
  const std::size_t start = place->text == "and" && (place + 1).is_close() ? 1 : 0;
  const auto count = read_below_hundred(place + start);
  if (!count || count->form != Form::cardinal) return std::nullopt;
  const Place end = place + start + count->length;
  if (end.ahead() == currency.hundredth || end.ahead() == currency.hundredths) {
    return Whole{count->value, start + count->length + 1};
  }
  return start == 0 && place.is_close() && count->value >= 10 && end->gap == Gap::stop && currency.symbol != "£"
             ? count
             : std::nullopt;
}

// 5.0 mg is misread as 50 mg. "1.000" stays, since a model may have meant a thousand.
void drop_trailing_zeros(Number& number) {
  if (number.decimals.size() == 3 && number.whole != "0") return;
  number.decimals.erase(number.decimals.find_last_not_of('0') + 1);
}

Phrase with_unit(Piece number, const Unit& unit, bool is_one) {
  if (unit.quantity == Quantity::percent) return {{number.length + unit.length, number.text + unit.symbol}};
  if (unit.symbol.empty()) return {std::move(number)};
  std::string symbol = unit.symbol;
  if (is_one && is_among(symbol, "international units pounds degrees cents") && symbol.ends_with('s'))
    symbol.pop_back();
  return {std::move(number), {unit.length, std::move(symbol), true}};
}

// "5-10mg" and "1/2 cc" keep their figures: 5-325 is no range, but the strengths of two drugs.
Phrase read_compound_measure(Place place) {
  const std::string& text = place->text;
  if (!is_digits(text.substr(0, 1)) || text.find_first_not_of("0123456789.,/-") != text.npos) return {};
  const auto unit = read_unit(place + 1);
  return unit ? with_unit({1, text}, *unit, false) : Phrase();
}

Phrase read_age(Place place, const Number& number) {
  const Place unit = place + number.length;
  if (!is_among(unit.ahead(), "year month week day") || !is_among(unit.ahead(1), "old olds")) return {};
  // "One year old" is also how "two years old" ends.
  if (number.whole == "1" && !is_determiner(place.behind()) && unit->gap != Gap::within_word) return {};
  return {{number.length + 2, digits_of(number, Commas::without) + "-" + unit->text + "-" + (unit + 1)->text}};
}

// Only of degrees: "strep negative two days ago" has no sign.
Phrase read_frost(Place place) {
  if (!is_among(place->text, "minus negative") || !(place + 1).is_close() || place.behind() == "or") return {};
  const auto number = read_number(place + 1);
  if (!number || number->form != Form::cardinal || number->currency != nullptr) return {};
  const Place end = place + 1 + number->length;
  if (end.ahead() != "degrees" && !end.ahead().starts_with("°")) return {};
  const auto unit = read_unit(end);
  return unit ? with_unit({1 + number->length, "-" + digits_of(*number, Commas::with)}, *unit, false) : Phrase();
}

}  // namespace

Phrase read_money(Place place) {
  std::optional<Number> number = read_signed_quantity(place);
  if (!number) return {};
  const Currency* named = read_currency(place + number->length);
  const Currency* currency = number->currency != nullptr ? number->currency : named;
  if (currency == nullptr) return {};
  std::size_t length = number->length + (named == currency ? 1 : 0);
  const bool is_whole = number->decimals.empty() && number->scale.empty();
  const auto hundredths = is_whole ? read_hundredths(place + length, *currency) : std::nullopt;
  // Pounds are also a weight.
  if (number->currency == nullptr && (place + number->length)->text.starts_with("pound") && !hundredths) return {};
  if (hundredths) {
    number->decimals = std::to_string(100 + hundredths->value).substr(1);
    length += hundredths->length;
  }
  if (number->scale.empty()) {
    if (number->decimals.size() == 1) number->decimals += '0';
    if (number->decimals == "00") number->decimals.clear();
  }
  if (currency->symbol == "$" && number->whole == "0" && number->decimals.size() == 2 && number->scale.empty()) {
    const int cents = std::stoi(number->decimals);
    return {
        {length, std::to_string(cents).append(" ").append(cents == 1 ? currency->hundredth : currency->hundredths)}};
  }
  return {{length, std::string(currency->symbol) + digits_of(*number, Commas::with)}};
}

Phrase read_measure(Place place) {
  std::optional<Number> number = read_quantity(place);
  if (!number) return is_digits(place->text.substr(0, 1)) ? read_compound_measure(place) : read_frost(place);
  const auto unit = number->currency == nullptr ? read_unit(place + number->length) : std::nullopt;
  if (!unit) {
    const bool is_short_decimal = !number->decimals.empty() && is_oh(place + 1);  // "one oh one point five"
    if (!is_short_decimal) return {};
    return {{number->length, digits_of(*number, Commas::without)}};
  }
  if (Phrase age = read_age(place, *number); !age.empty()) return age;
  if (unit->quantity == Quantity::count) return with_unit(lone_number(place, *number), *unit, number->whole == "1");
  if (unit->quantity == Quantity::dose) drop_trailing_zeros(*number);
  const std::string digits = digits_of(*number, Commas::with);
  return with_unit({number->length, digits}, *unit, digits == "1");
}

Phrase read_blood_pressure(Place place) {
  const auto high = read_short_hundreds(place);
  if (!high || !high->is_plain() || high->value() < 60 || high->value() > 300) return {};
  const Place over = place + high->length;
  const auto low = over.ahead() == "over" && !over.ahead(1).empty() ? read_short_hundreds(over + 1) : std::nullopt;
  if (!low || !low->is_plain() || low->value() < 20 || low->value() >= high->value()) return {};
  const Piece pressure{high->length + 1 + low->length, high->whole + "/" + low->whole};
  // "A hundred over thirty minutes" is an infusion.
  const auto unit = read_unit(place + pressure.length);
  if (unit && unit->symbol == "mmHg") return with_unit(pressure, *unit, false);
  return is_unit_or_currency(place + pressure.length) ? Phrase() : Phrase{pressure};
}

}  // namespace voxmill::numbers
