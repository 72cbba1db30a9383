#include "text/rules/numbers/clock_times.h"

#include "text/rules/numbers/cardinal.h"
#include "text/rules/numbers/context.h"
#include "text/rules/numbers/number.h"
#include "text/rules/numbers/units.h"

namespace voxmill::numbers {
namespace {

struct Clock {
  std::int64_t hour = 0;
  std::optional<std::int64_t> minute;
  std::size_t length = 1;
};

// "10:30", "10.30" or "1030".
std::optional<Clock> read_clock_figure(std::string_view text) {
  if (text.size() < 3 || text.size() > 5) return std::nullopt;
  const std::string minute(text.substr(text.size() - 2));
  std::string hour(text.substr(0, text.size() - 2));
  if (hour.back() == ':' || hour.back() == '.') hour.pop_back();
  if (!is_digits(hour) || !is_digits(minute)) return std::nullopt;
  return Clock{std::stoi(hour), std::stoi(minute)};
}

std::optional<Clock> read_clock(Place place) {
  std::optional<Clock> clock = read_clock_figure(place->text);
  if (const auto hour = read_below_hundred(place); hour && hour->form == Form::cardinal) {
    clock = {.hour = hour->value, .length = hour->length};
    const std::size_t colon = (place + hour->length).ahead() == "colon" ? 1 : 0;
    if (const auto minute = read_two_digits(place + hour->length + colon); minute && minute->form == Form::cardinal) {
      clock->minute = minute->value;
      clock->length += colon + minute->length;
    }
  }
  return clock && clock->hour >= 1 && clock->hour <= 12 && clock->minute.value_or(0) < 60 ? clock : std::nullopt;
}

std::string clock_text(const Clock& clock) {
  const std::string hour = std::to_string(clock.hour);
  return clock.minute ? hour + ":" + std::to_string(100 + *clock.minute).substr(1) : hour;
}

std::optional<Piece> read_half_of_day(Place place) {
  const std::string_view word = place.ahead();
  if (word == "am" && place.ahead(1) == "i" && place->written == "am") return std::nullopt;
  const bool is_spelled = is_among(word, "a p") && (place + 1)->text == "m" &&
                          ((place + 1).is_close() || (place->closing == "." && (place + 1)->opening.empty()));
  if (!is_spelled && !is_among(word, "am pm a.m p.m")) return std::nullopt;
  return Piece{is_spelled ? 2U : 1U, word[0] == 'a' ? "a.m." : "p.m.", true};
}

std::optional<Piece> read_oclock(Place place) {
  if (is_among(place.ahead(), "o'clock o’clock oclock")) return Piece{1, "o'clock", true};
  if (is_oh(place) && place.ahead(1) == "clock") return Piece{2, "o'clock", true};
  return std::nullopt;
}

// The later the hour, the less likely that a dose or a reading was meant, and the less is needed to make it a time.
bool has_cue(Place place, const Clock& clock) {
  if (is_among(place.behind(), "at by until till around before after since")) return true;
  // "Day ten colon thirty" is a heading and its text.
  if ((place + 1)->text == "colon") return false;
  const Place end = place + clock.length;
  if (is_among(end.ahead(), "appointment meeting")) return true;
  const bool goes_on = end->gap <= Gap::comma && (read_number(end) || is_oh(end));
  if (clock.length == 1 || follows_a_number(place) || goes_on || could_be_counted(end) || says_how_often(end))
    return false;
  if (follows_code_label(place) || follows_dosing_verb(place)) return false;
  return clock.hour >= 10 || (clock.hour >= 6 && clock.minute == 30);
}

// "At ten thirty" is a time, but not in "pulse steady at one ten" or "at ten thirty Main Street".
bool is_time_by_context(Place place, const Clock& clock) {
  const bool times_a_dose =
      place.behind(2) == "dose" && place.behind() == "at" && clock.hour >= 6 && clock.minute == 30;
  if (!has_cue(place, clock) || (follows_a_reading(place) && !times_a_dose)) return false;
  const Place end = place + clock.length;
  if (is_unit_or_currency(end) || is_among(end.ahead(), "over point") || scale_at(end) > 0) return false;
  if (end.is_close() && (read_number(end) || is_oh(end))) return false;
  return !is_street_name(end);
}

}  // namespace

Phrase read_clock_time(Place place) {
  std::optional<Clock> clock = read_clock(place);
  if (!clock) return {};
  const Place end = place + clock->length;
  const bool is_on_the_hour = clock->minute.value_or(0) == 0;
  std::optional<Piece> ending = read_half_of_day(end);
  if (!ending && is_on_the_hour) ending = read_oclock(end);
  if (ending) {
    if (is_on_the_hour) clock->minute.reset();
    return {{clock->length, clock_text(*clock)}, *ending};
  }
  // Alone, 1030 and 1.25 are more often no times.
  const bool is_round = clock->minute && (*clock->minute % 15 == 0 || *clock->minute % 10 == 0);
  const bool looks_like_time = clock->length > 1 || (is_round && place->text.find('.') != std::string::npos);
  if (!clock->minute || !looks_like_time || !is_time_by_context(place, *clock)) return {};
  return {{clock->length, clock_text(*clock)}};
}

}  // namespace voxmill::numbers
