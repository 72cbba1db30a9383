#include "text/rules/numbers/dates.h"

#include "text/rules/numbers/context.h"
#include "text/rules/numbers/number.h"
#include "text/rules/numbers/units.h"
#include "text/rules/word_parts.h"

namespace voxmill::numbers {
namespace {

constexpr std::int64_t kFirstCentury = 15;
constexpr std::int64_t kLastCentury = 20;

std::optional<Piece> read_year(Place place) {
  std::optional<Number> year = read_number(place);
  if (const auto halves = read_year_in_halves(place)) {
    year = {.whole = std::to_string(halves->value), .form = halves->form, .length = halves->length};
  }
  if (!year || !year->is_plain() || year->value() / 100 < kFirstCentury || year->value() / 100 > kLastCentury) {
    return std::nullopt;
  }
  return is_unit_or_currency(place + year->length) ? std::nullopt : std::optional(Piece{year->length, year->whole});
}

// "You may first ask" and "they march second" have no month.
bool is_a_verb(Place month) {
  return is_among(month->text, "may march") && !has_capital(month) && !month.behind().empty() &&
         !is_among(month.behind(), "on of by from to until since is was for before after due born");
}

Phrase read_day(Place place) {
  const auto day = read_number(place);
  if (!day || day->value() < 1 || day->value() > 31 || (day->form != Form::ordinal && !day->is_plain())) return {};
  const Place end = place + day->length;
  if (const auto year = end->gap <= Gap::comma && end->gap != Gap::within_word ? read_year(end) : std::nullopt) {
    return {{day->length, end->gap == Gap::comma ? day->whole : day->whole + ","}, *year};
  }
  if (is_a_verb(place - 1) || end->gap == Gap::within_word) return {};
  // The suffix keeps "March 3rd 5 mg" apart, and "in March third parties" whole.
  const bool keeps_suffix = (end->gap <= Gap::pause && (read_number(end) || is_oh(end))) || is_unit_or_currency(end) ||
                            is_digits(end.ahead().substr(0, 1));
  if (day->form == Form::ordinal && place.behind(2) == "in") return {};
  if (day->form == Form::ordinal) return {{day->length, keeps_suffix ? digits_of(*day, Commas::without) : day->whole}};
  if (keeps_suffix || (place.behind() == "may" && place->text == "one" && could_be_counted(end))) return {};
  return {{day->length, day->whole}};
}

}  // namespace

std::optional<Whole> read_year_in_halves(Place place) {
  const auto century = read_below_hundred(place);
  if (!century || century->form != Form::cardinal || century->value < kFirstCentury || century->value > kLastCentury) {
    return std::nullopt;
  }
  const auto rest = read_two_digits(place + 1);
  if (!rest || rest->form == Form::ordinal || (place + 1 + rest->length).ahead() == "point") return std::nullopt;
  return Whole{century->value * 100 + rest->value, 1 + rest->length, rest->form};
}

Phrase read_date(Place place) {
  if (const auto decade = read_year_in_halves(place); decade && decade->form == Form::plural) {
    return {{decade->length, std::to_string(decade->value) + "s"}};
  }
  if (!is_month(place->text) || !(place + 1).is_close()) return {};
  Phrase date = read_day(place + 1);
  if (const auto year = date.size() < 2 ? read_year(place + 1) : std::nullopt) date = {*year};
  if (!date.empty()) date.insert(date.begin(), {1, capitalized(place->written)});
  return date;
}

}  // namespace voxmill::numbers
