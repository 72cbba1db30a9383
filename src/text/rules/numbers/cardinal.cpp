#include "text/rules/numbers/cardinal.h"

#include <string>

#include "text/rules/numbers/context.h"
#include "text/rules/numbers/units.h"

namespace voxmill::numbers {
namespace {

enum class And { joins, divides };

bool continues(Place place) { return place.is_close() && place->joint != "/"; }

// "The thirty second" has an ordinal, and "a thirty second pause" and "twenty first thing" have none.
bool ends_an_ordinal(Place start, Place last) {
  const std::string_view next = (last + 1).ahead();
  if (last->text == "first") return next != "thing";
  if (last->text != "second") return true;
  if (is_among(start.behind(), "a an")) return false;
  if (last->gap == Gap::within_word) return true;
  return is_determiner(start.behind()) || is_month(start.behind()) || !could_be_counted(last + 1) ||
         is_among(next, "street avenue floor birthday anniversary");
}

std::optional<Whole> read_written(Place place, std::size_t most_digits) {
  const std::string& text = place->text;
  if (!is_digits(text) || text.size() > most_digits || text[0] == '0') return std::nullopt;
  return Whole{std::stoi(text), 1};
}

// How many tokens lead from a scale to the rest of its number, if there can be a rest.
std::optional<std::size_t> link_to_rest(Place place, And conjunction) {
  // "One thousand, two hundred"
  if (place->gap == Gap::comma && place->name && (place - 1)->name->value >= 1000 && scale_at(place + 1) == 100)
    return 0;
  if (!continues(place)) return std::nullopt;
  if (place->text == "and") return conjunction == And::joins && continues(place + 1) ? std::optional(1U) : std::nullopt;
  // "One eight hundred five five five" goes on digit by digit.
  const bool is_digit_string =
      read_digit(place) && (place + 1).is_close() && (read_digit(place + 1) || is_oh(place + 1));
  // A model that writes "a hundred 5 mg tablets" has heard two numbers.
  const bool is_strength = is_digits(place->text) && read_unit(place + 1);
  return is_digit_string || is_strength || is_small_count(place) ? std::nullopt : std::optional(0U);
}

// Multiplies `number`, which begins at `place`, by the scale that follows it.
void take_scale(Place place, Whole& number) {
  const NumberWord scale = *(place + number.length)->name;
  number = {number.value * scale.value, number.length + 1, scale.form};
}

Whole with_rest_of_hundred(Place place, Whole number, And conjunction) {
  const auto link = number.form == Form::cardinal ? link_to_rest(place + number.length, conjunction) : std::nullopt;
  if (!link) return number;
  const std::size_t start = number.length + *link;
  const auto rest = read_below_hundred(place + start);
  // In "one hundred and two hundred", the "two" is not ours.
  if (!rest || scale_at(place + start + rest->length) == 100 || starts_a_count(place + start)) return number;
  return {number.value + rest->value, start + rest->length, rest->form};
}

// Below a thousand, but for "nineteen hundred". `number` is what comes before any "hundred".
Whole with_hundreds(Place place, Whole number, And conjunction) {
  if (number.form != Form::cardinal || number.value > 99 || scale_at(place + number.length) != 100) return number;
  take_scale(place, number);
  return with_rest_of_hundred(place, number, conjunction);
}

std::optional<Whole> read_group(Place place, And conjunction) {
  const auto head = is_digits(place->text) ? read_written(place, 3) : read_below_hundred(place);
  return head ? std::optional(with_hundreds(place, *head, conjunction)) : std::nullopt;
}

// "A hundred" and "hundred and ten" have no number before their scale.
std::optional<Whole> read_first_group(Place place, And conjunction) {
  if (place->text == "a" && scale_at(place + 1) > 0 && (place + 1)->name->form == Form::cardinal) {
    if (place.behind() == "half" || is_among(place.behind(2), "quarter quarters third tenth")) return std::nullopt;
    return with_hundreds(place, {1, 1}, conjunction);
  }
  if (place->text == "hundred") {
    const bool goes_on =
        ((place + 1).ahead() == "and" && number_word((place + 1).ahead(1))) || is_unit_or_currency(place + 1);
    if (!goes_on || is_among(place.behind(), "few several couple many some of a per")) return std::nullopt;
    return with_rest_of_hundred(place, {100, 1}, conjunction);
  }
  return read_group(place, conjunction);
}

// Each scale is smaller than the last, which bounds both the value and the length.
std::optional<Whole> read_groups(Place place, And conjunction) {
  std::optional<Whole> number = read_first_group(place, conjunction);
  if (!number || number->form != Form::cardinal) return number;
  std::int64_t scale = scale_at(place + number->length);
  if (scale < 1000) return number;
  take_scale(place, *number);
  while (number->form == Form::cardinal) {
    const auto link = link_to_rest(place + number->length, conjunction);
    const Place start = place + number->length + link.value_or(0);
    std::optional<Whole> rest = link ? read_group(start, conjunction) : std::nullopt;
    if (!rest || rest->value > 999 || starts_a_count(start)) break;
    const std::int64_t next = rest->form == Form::cardinal ? scale_at(start + rest->length) : 0;
    if (next >= scale || next == 100 || (next == 0 && scale > 1000 && is_digits(start->text))) break;
    if (next > 0) take_scale(start, *rest);
    number = {number->value + rest->value, number->length + *link + rest->length, rest->form};
    if (next == 0) break;
    scale = next;
  }
  return number;
}

}  // namespace

std::optional<int> read_digit(Place place) {
  if (place->text.size() == 1 && is_digits(place->text)) return place->text[0] - '0';
  const auto& name = place->name;
  if (!name || name->kind != Kind::unit || name->form != Form::cardinal) return std::nullopt;
  return static_cast<int>(name->value);
}

bool is_oh(Place place) { return place->text == "oh" || place->text == "o"; }

std::optional<Whole> read_below_hundred(Place place) {
  const auto& first = place->name;
  if (!first) return read_written(place, 2);
  if (first->value == 0 || first->kind == Kind::scale) return std::nullopt;
  const Place next = place + 1;
  const bool goes_on = first->kind == Kind::ten && first->form == Form::cardinal && continues(next) && next->name &&
                       next->name->kind == Kind::unit && next->name->value > 0 &&
                       (next->gap == Gap::within_word || !starts_a_count(next)) && ends_an_ordinal(place, next);
  if (goes_on) return Whole{first->value + next->name->value, 2, next->name->form};
  return Whole{first->value, 1, first->form};
}

std::optional<Whole> read_two_digits(Place place) {
  if (!continues(place)) return std::nullopt;
  if (is_oh(place) || read_digit(place) == 0) {
    const auto digit = continues(place + 1) ? read_digit(place + 1) : std::nullopt;
    return digit ? std::optional(Whole{*digit, 2}) : std::nullopt;
  }
  if (place->text.size() == 2 && is_digits(place->text)) return Whole{std::stoi(place->text), 1};
  const auto number = read_below_hundred(place);
  return number && number->value >= 10 && scale_at(place + number->length) == 0 ? number : std::nullopt;
}

bool follows_a_number(Place place) {
  const Place before = place - 1;
  return place->gap <= Gap::comma && (before->name || is_digits(before->text.substr(0, 1)) || is_oh(before));
}

std::int64_t scale_at(Place place) {
  return place->gap <= Gap::pause && place->name && place->name->kind == Kind::scale ? place->name->value : 0;
}

std::optional<Whole> read_spoken_whole(Place place) {
  if (place->text == "zero") return Whole{0, 1};
  std::optional<Whole> number = read_groups(place, And::joins);
  if (number && place.behind() == "between") {
    // "Between" needs an "and", so unless another comes, it takes ours.
    const Place end = place + number->length;
    const std::string_view next = end.ahead(is_unit_or_currency(end) ? 1 : 0);
    if (!is_among(next, "and to")) number = read_groups(place, And::divides);
  }
  return number && (number->length > 1 || !is_digits(place->text)) ? number : std::nullopt;
}

bool starts_a_count(Place place) {
  const int digit = read_digit(place).value_or(0);
  const Place next = place + 1;
  if (digit == 1) return is_dose_form(next.ahead()) && !next->text.ends_with('s');
  // "Twenty two tablets" is a usual amount, and 22 puffs is not.
  return digit <= 4 && is_small_count(place) && is_among(next.ahead(), "times puffs sprays refills");
}

bool is_small_count(Place place) {
  const Place next = place + 1;
  if (read_digit(place).value_or(0) == 0) return false;
  if (next.ahead() != "times") return is_dose_form(next.ahead());
  return is_among(next.ahead(1), "daily weekly") ||
         (is_among(next.ahead(1), "a per each every") && is_among(next.ahead(2), "day week"));
}

}  // namespace voxmill::numbers
