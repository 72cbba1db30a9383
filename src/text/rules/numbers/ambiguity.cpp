#include "text/rules/numbers/ambiguity.h"

#include "text/rules/numbers/cardinal.h"
#include "text/rules/numbers/context.h"
#include "text/rules/numbers/number.h"
#include "text/rules/numbers/units.h"

namespace voxmill::numbers {
namespace {

// In seconds. The first is a spoken comma. People also hesitate within a number, so outside a dose it takes the second.
constexpr double kBeat = 0.18;
constexpr double kHesitation = 0.5;

double silence_before(Place place) { return place->start - (place - 1)->end; }

bool is_dose_unit(Place place) {
  const auto unit = read_unit(place);
  return unit && unit->quantity == Quantity::dose;
}

bool is_of_a_prescription(Place end) {
  return is_dose_unit(end) || is_dose_form(end.ahead()) || says_how_often(end) || end.ahead() == "hourly";
}

// After a verb, a unit or "of", a number counts things. After any other word it may be that drug's strength.
bool may_follow_a_drug(Place place) {
  if (place.behind().empty()) return true;
  return !follows_dosing_verb(place) && !is_unit_name(place.behind()) && !is_determiner(place.behind()) &&
         !is_among(place.behind(),
                   "of for to with and or is was are has have had about around only got supply quantity prescribe "
                   "prescribed issue issued dispensed swallowed taken contains need needs all");
}

// Whether the number could end before this token and another begin with it, as in "fifty | two".
bool may_divide_before(Place place) {
  const auto& before = (place - 1)->name;
  if (!before || before->kind == Kind::unit || place->gap == Gap::within_word) return false;
  return place->text == "point" || ((place->name || is_digits(place->text)) && scale_at(place) == 0);
}

// "Fifty two tablets", "five hundred thirty capsules" and "five thousand eight hourly".
bool may_be_strength_and_count(Place place, Place rest, Place end) {
  const auto whole = read_number(place);
  const auto count = read_number(rest);
  if (!whole || !count || !whole->is_plain()) return false;
  const bool follows_scale = (rest - 1)->name->kind == Kind::scale;
  if (end.ahead() == "hourly") return count->value() <= 24 && whole->value() % 24 != 0;
  if (says_how_often(end)) return count->value() <= 4 && whole->value() != 81 && may_follow_a_drug(place);
  if (is_dose_form(end.ahead())) return (follows_scale || count->value() <= 4) && may_follow_a_drug(place);
  return follows_scale && is_among(end.ahead(), "days weeks") && count->value() <= 30 && may_follow_a_drug(place);
}

bool may_be_two_numbers(Place place, std::size_t length) {
  const auto number = read_number(place);
  if (!number || number->length > length) return false;
  const Place end = place + number->length;
  for (std::size_t at = 1; at < number->length; ++at) {
    const Place rest = place + at;
    if (!may_divide_before(rest) || rest->gap == Gap::comma) continue;
    if (silence_before(rest) >= (is_of_a_prescription(end) ? kBeat : kHesitation)) return true;
    // No dose is measured to five figures, so this is a dilution and then its dose.
    if (rest->text == "point" && (rest - 1)->name->value >= 1000 && is_dose_unit(end)) return true;
    if (may_be_strength_and_count(place, rest, end)) return true;
  }
  return false;
}

// "Day one fifty milligrams"
bool follows_label(Place place) { return is_among(place.behind(), "day week month type stage step phase number"); }

// "Milligram tablets" and "milligram tramadol tablets"
bool has_dose_form_after(Place unit) {
  return is_dose_form(unit.ahead(1)) || is_dose_form(unit.ahead(2)) || is_dose_form(unit.ahead(3));
}

bool is_common_strength(Place place) {
  const auto number = place->name && (place + 1)->name ? read_short_hundreds(place) : std::nullopt;
  return number && number->is_plain() && number->length > 1 && silence_before(place + 1) < kBeat &&
         is_among(number->whole, "125 150 175 225 250 325 375 450 625 650 750 850 875");
}

// The length of "three twenty five milligram tablets" up to its form, and of "six fifteen milligrams".
std::size_t count_or_hundreds(Place place) {
  const auto rest = place->name && read_digit(place) > 0 ? read_two_digits(place + 1) : std::nullopt;
  if (!rest || rest->value < 10 || !(place + 1)->name || silence_before(place + 1) >= kHesitation) return 0;
  if (follows_label(place)) return 0;
  const Place unit = place + 1 + rest->length;
  if (!is_dose_unit(unit)) return 0;
  return is_common_strength(place) || !has_dose_form_after(unit) ? 2 + rest->length : 0;
}

}  // namespace

bool is_one_strength(Place place, Place unit) {
  const bool may_count = follows_dosing_verb(place) && read_digit(place) <= 2;
  return is_dose_unit(unit) && is_common_strength(place) && !may_count && !has_dose_form_after(unit) &&
         !follows_label(place) && !(place.is_close() && follows_a_number(place));
}

std::size_t ambiguous_length(Place place, const Piece& piece) {
  if (piece.length == 1) return count_or_hundreds(place);
  if (piece.text.empty() || !may_be_two_numbers(place, piece.length)) return 0;
  return piece.length + (is_dose_unit(place + piece.length) ? 1 : 0);
}

}  // namespace voxmill::numbers
