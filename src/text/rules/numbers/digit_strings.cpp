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
  bool is_marked = false;  // by "oh" or "double", which only digit strings have

  Place end() const { return place + number.length; }
};

using Parts = std::span<const Part>;

// "Double four". A model also writes "double 407" for "double four oh seven".
std::optional<Part> read_repeat(Place place, ReadPhrase read_other) {
  const std::size_t copies = place->text == "double" ? 1 : place->text == "triple" ? 2 : 0;
  const Place next = place + 1;
  if (copies == 0 || !next.is_close() || !read_other(next).empty() || scale_at(next + 1) > 0) return std::nullopt;
  std::string digits = next->text;
  if (const auto digit = is_oh(next) ? 0 : read_digit(next)) {
    digits = std::to_string(*digit);
  } else if (!is_digits(digits) || digits.back() == '0') {
    return std::nullopt;
  }
  if (next.ahead(1) == "point") return std::nullopt;
  return Part{place, {.whole = std::string(copies, digits[0]) + digits, .length = 2}, true, true};
}

std::optional<Part> read_part(Place place, ReadPhrase read_other) {
  if (auto repeat = read_repeat(place, read_other)) return repeat;
  const auto number = read_number(place);
  if (!number) return is_oh(place) ? std::optional(Part{place, {.whole = "0"}, true, true}) : std::nullopt;
  if (!number->is_plain()) return std::nullopt;
  return Part{place, *number, number->whole.size() == 1, number->whole[0] == '0'};
}

bool is_an_exclamation(Place oh) {
  return !oh.is_close() || is_among((oh + 1).ahead(), "i my no yes yeah okay wait sorry well right god dear");
}

std::vector<Part> read_row(Place place, ReadPhrase read_other) {
  std::vector<Part> row;
  while (row.empty() || (place->gap <= Gap::comma && place->joint != "/" && read_other(place).empty())) {
    const auto part = read_part(place, read_other);
    if (!part) break;
    // "Oh, two" and "oh one more thing" begin with no digit.
    if (row.empty() && is_oh(place) && !follows_code_label(place)) {
      const auto second = (place + 1).is_close() ? read_part(place + 1, read_other) : std::nullopt;
      if (!second || !second->end().is_close() || !read_part(second->end(), read_other)) break;
    }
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

// Whether a dose, a decimal or the like follows the part with nothing between.
bool runs_into_a_number(const Part& part) { return part.end().is_close() && read_number(part.end()); }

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
  if (first.number.whole[0] == '0' || is_oh(second.place)) return first.is_marked || first.is_digit_by_digit;
  if (first.number.length == 2 && first.is_marked) return true;
  if (second.number.length == 2 && second.is_marked) return true;
  // "Room two fifteen", but "two twenty page reports" and "take two twenty".
  const bool counts = could_be_counted(second.end()) && !has_capital(second.end());
  const bool is_short_hundreds = first.is_digit_by_digit && second.number.whole.size() == 2;
  return is_short_hundreds && !counts && !follows_dosing_verb(first.place) && !is_rough_range(first, second);
}

// Whether parts with only spaces between them are one number.
bool is_one_string(Parts parts) {
  if (parts.size() <= 3 && is_a_year(parts)) return true;
  if (runs_into_a_number(parts.back())) return false;
  if (follows_code_label(parts.front().place)) return true;
  if (parts.size() == 2) return is_one_pair(parts[0], parts[1]);
  if (std::ranges::any_of(parts, &Part::is_marked)) return true;
  if (follows_dosing_verb(parts.front().place)) return false;
  const auto is_round = [](const Part& part) { return part.number.value() % 5 == 0; };
  const auto value = [](const Part& part) { return part.number.value(); };
  const bool rises = std::ranges::adjacent_find(parts, std::greater_equal(), value) == parts.end();
  if (rises && std::ranges::all_of(parts, is_round)) return false;
  return std::ranges::count_if(parts, &Part::is_digit_by_digit) >= 2 ||
         std::ranges::all_of(parts, [](const Part& part) { return part.number.whole.size() <= 2; });
}

void append_close_parts(Parts parts, std::vector<Part>& result) {
  if (parts.size() == 4 && is_a_year(parts.first(2)) && is_a_year(parts.last(2))) {
    result.insert(result.end(), {joined(parts.first(2)), joined(parts.last(2))});
  } else if (parts.size() > 1 && is_one_string(parts)) {
    result.push_back(joined(parts));
  } else {
    result.insert(result.end(), parts.begin(), parts.end());
  }
}

// "Days 1, 3, 5", "2, 4, 6 and 8" and "1, 2, 3 tablets".
bool is_a_list(Parts parts) {
  const Place start = parts.front().place;
  if (runs_into_a_number(parts.back())) return true;
  if (follows_code_label(start)) return false;
  const bool has_commas =
      std::ranges::all_of(parts.subspan(1), [](const Part& part) { return !part.place.is_close(); });
  const Place end = parts.back().end();
  const Place last = is_among(end->text, "and or") && end->gap <= Gap::comma ? end + 1 : end;
  if (has_commas && last->gap <= Gap::comma && read_number(last)) return true;
  if (follows_dosing_verb(start) || is_unit_or_currency(start - 1)) return true;
  return has_commas && is_among(start.behind(), "options steps levels items pages chapters rooms lines doses scores");
}

// How many parts at the front are one number, although commas or pauses lie between them.
std::size_t count_loosely_joined(Parts parts, std::size_t digit_by_digit) {
  if (digit_by_digit > 1) {
    const Parts string = parts.first(digit_by_digit);
    if (joined(string).number.whole.size() >= 3 && !is_a_list(string)) return digit_by_digit;
  }
  std::vector<std::string_view> groups;
  for (const Part& part : parts.first(std::min(parts.size(), kMostGroups))) groups.emplace_back(part.number.whole);
  const std::size_t count = count_groups_of_one_number(groups, follows_code_label(parts.front().place));
  return count > 1 && !runs_into_a_number(parts[count - 1]) ? count : 1;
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

std::vector<Part> with_loose_parts_joined(Parts row) {
  std::vector<Part> result;
  while (!row.empty()) {
    const auto digits = static_cast<std::size_t>(std::ranges::find(row, false, &Part::is_digit_by_digit) - row.begin());
    const std::size_t count = count_loosely_joined(row, digits);
    if (count > 1) {
      result.push_back(joined(row.first(count)));
      row = row.subspan(count);
    } else {
      const Parts apart = row.first(std::max<std::size_t>(digits, 1));
      result.insert(result.end(), apart.begin(), apart.end());
      row = row.subspan(apart.size());
    }
  }
  return result;
}

Piece piece_for(Parts row, std::size_t at) {
  const Part& part = row[at];
  if (is_oh(part.place) && part.number.length == 1) return {};
  const bool follows_number = at > 0 && part.place.is_close();
  if (runs_into_a_number(part)) {
    // "2 5 mg" is misread as 25 mg, and "two 5 mg" is not.
    const Place end = part.end() + read_number(part.end())->length;
    const bool is_last = at + 1 == row.size();
    const bool is_count = (is_last || (at + 2 == row.size() && part.is_digit_by_digit)) && could_be_counted(end);
    const bool is_range = part.end()->gap == Gap::within_word && read_unit(end) && read_unit(end)->symbol.empty();
    if (is_count && !is_range) return follows_number ? Piece{part.number.length} : spelled_out(part.place, part.number);
  }
  const bool is_in_company = row.size() > 2 || follows_number || runs_into_a_number(part);
  return is_in_company ? Piece{part.number.length, part.number.whole} : lone_number(part.place, part.number);
}

}  // namespace

Phrase read_numbers_in_a_row(Place place, Phrase (*read_other)(Place)) {
  const std::vector<Part> row = with_loose_parts_joined(with_close_parts_joined(read_row(place, read_other)));
  Phrase phrase;
  for (std::size_t at = 0; at < row.size(); ++at) phrase.push_back(piece_for(row, at));
  return phrase;
}

Phrase read_hyphenated_digits(Place place) {
  const std::string digits = without_hyphens(place->text, follows_code_label(place));
  // "1-0-1" after a drug is a day's doses.
  const bool is_regimen = follows_dosing_verb(place) || is_unit_or_currency(place + 1) ||
                          (place.is_close() && is_unit_or_currency(place - 1));
  return digits.empty() || is_regimen ? Phrase() : Phrase{{1, digits}};
}

}  // namespace voxmill::numbers
