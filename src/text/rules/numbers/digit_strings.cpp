#include "text/rules/numbers/digit_strings.h"

#include "text/rules/numbers/cardinal.h"
#include "text/rules/numbers/context.h"
#include "text/rules/numbers/dates.h"
#include "text/rules/numbers/digit_groups.h"
#include "text/rules/numbers/lone_numbers.h"
#include "text/rules/numbers/number.h"
#include "text/rules/numbers/units.h"

namespace voxmill::numbers {
namespace {

using ReadPhrase = Phrase (*)(Place);

// One or more numbers of the row.
struct Part {
  Place place;
  Number number;
  bool is_digit_by_digit = false;
  bool is_marked = false;  // by a leading zero or "double", which only digit strings have

  Place end() const { return place + number.length; }
};

using Parts = std::span<const Part>;

// "Please double 108" and "triple three vessel disease" repeat no digit.
bool is_in_a_digit_string(Place repeat) {
  if (is_among(repeat.behind(), "please will would can could should must i we you they let's")) return false;
  if (follows_code_label(repeat) || follows_a_number(repeat) || is_among(repeat.behind(), "call dial dot dash hyphen"))
    return true;
  const Place end = repeat + 2;
  if (end->gap <= Gap::comma && (read_number(end) || is_oh(end) || is_among(end->text, "double triple"))) return true;
  const bool is_one_digit = read_digit(repeat + 1) || is_oh(repeat + 1);
  return is_one_digit && end.ahead().empty() && repeat.behind() != "to";
}

// "Double four". A model also writes "double 407" for "double four oh seven", but "double 125" is arithmetic.
std::optional<Part> read_repeat(Place place, ReadPhrase read_other) {
  const std::size_t copies = place->text == "double" ? 1 : place->text == "triple" ? 2 : 0;
  const Place next = place + 1;
  if (copies == 0 || !next.is_close() || !read_other(next).empty() || scale_at(next + 1) > 0) return std::nullopt;
  std::string digits = next->text;
  if (const auto digit = is_oh(next) ? 0 : read_digit(next)) {
    digits = std::to_string(*digit);
  } else if (!is_digits(digits) || digits.size() < 3 || is_among(digits.substr(digits.size() - 1), "0 5")) {
    return std::nullopt;
  }
  if (next.ahead(1) == "point" || !is_in_a_digit_string(place)) return std::nullopt;
  return Part{place, {.whole = std::string(copies, digits[0]) + digits, .length = 2}, true, true};
}

// "4-1-1-1" and "555-123-4407"
std::optional<Part> read_hyphenated(Place place) {
  const std::string digits = without_hyphens(place->text, follows_code_label(place));
  // "1-0-1" after a dose is a day's plan, and "(555) 123-4407" is not ours to halve.
  if (digits.empty() || follows_dosing_verb(place) || is_unit_name(place.behind()) || (place - 1)->closing == ")") {
    return std::nullopt;
  }
  return Part{place, {.whole = digits}, 2 * digits.size() == place->text.size() + 1};
}

std::optional<Part> read_part(Place place, ReadPhrase read_other) {
  if (auto repeat = read_repeat(place, read_other)) return repeat;
  if (auto hyphenated = read_hyphenated(place)) return hyphenated;
  const auto number = read_number(place);
  if (!number) return is_oh(place) ? std::optional(Part{place, {.whole = "0"}, true, true}) : std::nullopt;
  if (!number->is_plain()) return std::nullopt;
  return Part{place, *number, number->whole.size() == 1, number->whole[0] == '0'};
}

bool is_an_exclamation(Place oh) {
  return !oh.is_close() || is_among((oh + 1).ahead(), "i my no yes yeah okay wait sorry well right god dear");
}

// "Oh, two", "oh one more thing" and "this one, four one one one" begin with no digit.
bool can_begin_a_row(const Part& part, ReadPhrase read_other) {
  const Place place = part.place;
  if (follows_code_label(place)) return true;
  if (place->text == "one" && !part.end().is_close()) {
    return !is_determiner(place.behind()) && !is_among(place.behind(), "other new old last first second same");
  }
  if (!is_oh(place)) return true;
  const auto second = part.end().is_close() ? read_part(part.end(), read_other) : std::nullopt;
  return second && second->end().is_close() && read_part(second->end(), read_other);
}

std::vector<Part> read_row(Place place, ReadPhrase read_other) {
  std::vector<Part> row;
  while (row.empty() || (place->gap <= Gap::comma && place->joint != "/" && read_other(place).empty())) {
    const auto part = read_part(place, read_other);
    if (!part) break;
    if (row.empty() && !can_begin_a_row(*part, read_other)) break;
    row.push_back(*part);
    place = part->end();
  }
  if (!row.empty() && is_oh(row.back().place) && is_an_exclamation(row.back().place)) {
    const bool ends_string = row.size() > 3 && row.back().end().ahead().empty();
    if (!ends_string) row.pop_back();
  }
  return row;
}

Part joined(Parts parts) {
  Part whole{parts.front().place, {.length = 0}, true, true};
  for (const Part& part : parts) {
    whole.number.whole += part.number.whole;
    whole.number.length += part.number.length;
    whole.is_digit_by_digit = whole.is_digit_by_digit && part.is_digit_by_digit;
  }
  return whole;
}

// The number that follows the part with no mark between. "First name" is not one.
std::optional<Number> number_after(const Part& part) {
  const auto number = part.end()->gap <= Gap::pause ? read_number(part.end()) : std::nullopt;
  return number && number->form != Form::ordinal ? number : std::nullopt;
}

// Whether the parts may belong to the dose or the like that follows them. A long string before a larger number does
// not.
bool runs_into_a_number(Parts parts) {
  const auto next = parts.back().end().is_close() ? number_after(parts.back()) : std::nullopt;
  return next && (next->whole.size() == 1 || joined(parts).number.whole.size() < 4);
}

// "Fifteen twenty people" is a guess at how many.
bool is_rough_range(const Part& low, const Part& high) {
  const std::int64_t step = high.number.value() - low.number.value();
  return low.number.value() % 5 == 0 && (step == 5 || step == 10);
}

bool is_a_year(Parts parts) {
  const auto year = read_year_in_halves(parts.front().place);
  if (!year || year->length != joined(parts).number.length) return false;
  const bool has_cue = is_among(parts.front().place.behind(), "in since by year of until from");
  return has_cue || year->value == 2025 || !is_rough_range(parts.front(), parts.back());
}

bool is_one_pair(const Part& first, const Part& second) {
  // The two halves of a postcode, as in "SW four zero NG".
  const std::string_view next = second.end()->written;
  if (next.size() == 2 && next.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == next.npos &&
      has_capital(first.place - 1))
    return false;
  if (first.is_marked || (second.is_marked && (first.is_digit_by_digit || second.number.whole.size() > 1))) return true;
  if (first.is_digit_by_digit && second.is_digit_by_digit)
    return first.number.whole.size() + second.number.whole.size() > 2;
  if (second.number.whole.size() != 2 || is_among(first.place.behind(), "co spo cd")) return false;
  if (first.number.whole.size() <= 2 && is_street_name(second.end())) return true;
  // "Platform two fifteen", but "two twenty page reports", "take two twenty" and "one eighty one daily".
  const bool counts = could_be_counted(second.end()) && !has_capital(second.end());
  const bool is_dose = follows_dosing_verb(first.place) || says_how_often(second.end());
  return first.number.whole.size() == 1 && !counts && !is_dose && !is_rough_range(first, second);
}

// "Four seven eighty one" may be a day, a month and a year.
bool may_be_a_short_date(Parts parts) {
  if (parts.size() != 3 || parts[2].number.whole.size() != 2 || follows_code_label(parts[0].place)) return false;
  const auto [low, high] = std::minmax({parts[0].number.value(), parts[1].number.value()});
  return low >= 1 && low <= 12 && high <= 31;
}

// Whether parts with only spaces between them are one number.
bool is_one_string(Parts parts) {
  if (parts.size() <= 3 && is_a_year(parts)) return true;
  if (may_be_a_short_date(parts)) return false;
  if (runs_into_a_number(parts)) return false;
  const bool is_counted = could_be_counted(parts.back().end()) && !has_capital(parts.back().end());
  if (follows_code_label(parts.front().place) && (parts.size() > 2 || !is_counted)) return true;
  if (parts.size() == 2) return is_one_pair(parts[0], parts[1]);
  if (std::ranges::any_of(parts, &Part::is_marked)) return true;
  if (follows_dosing_verb(parts.front().place) || parts.back().end().ahead() == "taper") return false;
  const auto singles = std::ranges::count_if(parts, &Part::is_digit_by_digit);
  const auto is_round = [](const Part& part) { return part.is_digit_by_digit || part.number.value() % 5 == 0; };
  // "Five ten fifteen" counts up, and "five three twenty five" is two strengths.
  if (singles <= 2 && std::ranges::all_of(parts, is_round)) return false;
  const auto is_short = [](const Part& part) { return part.number.whole.size() <= 2; };
  return singles >= 2 || (std::ranges::all_of(parts, is_short) && !follows_list_opening(parts.front().place));
}

// "Three fourteen nineteen fifty two" and "Q three twenty twenty four".
bool is_a_date(Parts parts) {
  if (parts.size() < 3 || parts.size() > 4 || follows_code_label(parts.front().place)) return false;
  const std::int64_t first = parts.front().number.value();
  const std::int64_t century = parts.last(2).front().number.value();
  return first >= 1 && first <= 31 && century >= 19 && is_a_year(parts.last(2));
}

void append_close_parts(Parts parts, std::vector<Part>& result) {
  if (parts.size() == 4 && is_a_year(parts.first(2)) && is_a_year(parts.last(2))) {
    result.insert(result.end(), {joined(parts.first(2)), joined(parts.last(2))});
  } else if (is_a_date(parts)) {
    result.insert(result.end(), parts.begin(), parts.end() - 2);
    result.push_back(joined(parts.last(2)));
  } else if (parts.size() > 1 && is_one_string(parts)) {
    result.push_back(joined(parts));
  } else {
    result.insert(result.end(), parts.begin(), parts.end());
  }
}

// "Three, two, one"
bool is_counting(Parts parts) {
  const std::string digits = joined(parts).number.whole;
  return digits.size() == parts.size() &&
         std::string_view("123456789 987654321").find(digits) != std::string_view::npos;
}

// "Days 1, 3, 5", "2, 4, 6 and 8" and "1, 2, 3 tablets".
bool is_a_list(Parts parts) {
  const Place start = parts.front().place;
  if (parts.back().end().is_close() && number_after(parts.back())) return true;
  // "Apartment four oh five, nine Mill Road"
  if (parts.size() == 2 && parts[1].place->gap == Gap::comma && parts[1].number.whole.size() == 1 &&
      has_capital(parts[1].end())) {
    return true;
  }
  if (follows_code_label(start)) return false;
  const bool has_commas =
      std::ranges::all_of(parts.subspan(1), [](const Part& part) { return !part.place.is_close(); });
  const Place end = parts.back().end();
  const Place last = is_among(end->text, "and or") && end->gap <= Gap::comma ? end + 1 : end;
  if (has_commas && (follows_a_number(start) || (last->gap <= Gap::comma && read_number(last)))) return true;
  if (follows_dosing_verb(start) || is_unit_name(start.behind()) || end.ahead() == "taper") return true;
  return has_commas && (follows_list_opening(start) || is_counting(parts));
}

// How many parts at the front have the shape of one number's groups.
std::size_t count_groups(Parts parts) {
  if (parts.size() > 1 && parts[1].place->gap == Gap::comma && follows_list_opening(parts.front().place)) return 0;
  std::vector<std::string_view> groups;
  for (const Part& part : parts.first(std::min(parts.size(), kMostGroups))) groups.emplace_back(part.number.whole);
  return count_groups_of_one_number(groups, follows_code_label(parts.front().place));
}

std::vector<Part> with_close_parts_joined(Parts row) {
  std::vector<Part> result;
  while (!row.empty()) {
    std::size_t count = 1;
    while (count < row.size() && row[count].place.is_close()) ++count;
    append_close_parts(row.first(count), result);
    row = row.subspan(count);
  }
  return result;
}

// Joins across commas and pauses what is plainly one number.
std::vector<Part> with_loose_parts_joined(Parts row) {
  std::vector<Part> result;
  while (!row.empty()) {
    const auto spelled =
        static_cast<std::size_t>(std::ranges::find(row, false, &Part::is_digit_by_digit) - row.begin());
    const std::size_t groups = count_groups(row);
    const Parts parts = row.first(std::max({spelled, groups, std::size_t{1}}));
    const Part whole = joined(parts);
    if (parts.size() > 1 && (parts.size() == groups || (whole.number.whole.size() >= 3 && !is_a_list(parts)))) {
      result.push_back(whole);
    } else {
      result.insert(result.end(), parts.begin(), parts.end());
    }
    row = row.subspan(parts.size());
  }
  return result;
}

// "2 5 mg" is misread as 25 mg, and "two 5 mg" is not.
bool counts_the_next_number(const Part& part) {
  const auto next = number_after(part);
  if (!next || is_strength_before_count(part.number, part.end())) return false;
  const Place end = part.end() + next->length;
  const auto unit = read_unit(end);
  if (part.end()->gap == Gap::within_word) return unit && unit->quantity == Quantity::dose;  // not "2-3 times"
  if (is_unit_or_currency(end) || next->currency != nullptr || next->form == Form::plural) return true;
  return part.number.whole.size() == 1 && (could_be_counted(end) || says_how_often(end) || next->value() >= 10000);
}

Piece piece_for(Parts row, std::size_t at) {
  const Part& part = row[at];
  if (is_oh(part.place) && part.number.length == 1) return {};
  const bool follows_number = at > 0 && part.place->gap <= Gap::pause;
  if (!follows_number && at + 2 >= row.size() && counts_the_next_number(part))
    return spelled_out(part.place, part.number);
  const bool is_in_company = row.size() > 1 || number_after(part);
  return is_in_company ? Piece{part.number.length, part.number.whole} : lone_number(part.place, part.number);
}

}  // namespace

Phrase read_numbers_in_a_row(Place place, Phrase (*read_other)(Place)) {
  const std::vector<Part> row = with_loose_parts_joined(with_close_parts_joined(read_row(place, read_other)));
  Phrase phrase;
  for (std::size_t at = 0; at < row.size(); ++at) phrase.push_back(piece_for(row, at));
  return phrase;
}

}  // namespace voxmill::numbers
