#include "text/rules/numbers/lone_numbers.h"

#include "text/rules/numbers/cardinal.h"
#include "text/rules/numbers/context.h"
#include "text/rules/numbers/units.h"
#include "text/rules/word_parts.h"

namespace voxmill::numbers {
namespace {

enum class Meaning { number, word, unsure };

constexpr std::string_view kRangeWords = "to or and through over of dash hyphen slash colon";

// "One or two", "1st and 15th", "one out of ten".
bool is_paired_with_a_number(Place place, Form form) {
  const auto is_partner = [&](Place other) {
    if (form == Form::cardinal && is_digits(other->text.substr(0, 1))) return true;
    const auto number = read_number(other);
    return number && number->form == form && (form == Form::cardinal || number->value() > 2);
  };
  const std::size_t link = (place + 1).ahead() == "out" ? 1 : 0;
  const std::string_view next = (place + 1).ahead(link);
  if (is_among(next, kRangeWords) && (next != "of" || link == 1) && !(place + 1).ahead(link + 1).empty() &&
      is_partner(place + link + 2) && !is_among((place + link + 2)->text, "one a")) {
    return true;
  }
  if (form != Form::cardinal) return false;
  const Place other = place - 2;
  const bool follows_number = is_digits(other->text.substr(0, 1)) || (other->name && other->name->form == form);
  return is_among(place.behind(), "to or dash hyphen slash") && !place.behind(2).empty() && follows_number &&
         other->text != "one";
}

// "Has one child" and "two sons and one daughter", but not "one perceives" or "the big red one broke".
bool is_led_as_a_count(Place place) {
  if (follows_dosing_verb(place) || is_among(place.behind(), "have has had smokes drinks x")) return true;
  return place.behind() == "and" && !place.behind(3).empty() && is_digits((place - 3)->text);
}

Meaning meaning_of_one(Place place) {
  constexpr std::string_view kLabels =
      "number press dial option type stage grade phase step level day week chapter page part section line item room "
      "floor unit version extension apartment suite bed gate class group tier gravida para times plus minus equals "
      "past paragraph";
  const Place next = place + 1;
  const std::string_view before = place.behind();
  const bool follows_letter = before.size() == 1 && is_among(before, "b c d l q s t");  // "S one"
  if (is_dose_form(next.ahead()) || is_among(before, kLabels) || follows_letter) return Meaning::number;
  if (is_among(before, "no any some every may might can could must should would does")) return Meaning::unsure;
  // "This one" and "a new one"
  const bool is_pronoun =
      is_determiner(before) || (is_determiner(place.behind(2)) && !is_among(before, "is was has had of for"));
  if ((!is_pronoun || is_among(before, "a an")) && is_paired_with_a_number(place, Form::cardinal))
    return Meaning::number;
  if (is_among(next.ahead(), "of another")) {
    return is_among(next.ahead(1), "them those these us you the my your our their his her") || next->text == "another"
               ? Meaning::word
               : Meaning::unsure;
  }
  if (is_among(next.ahead(), "moment second sec thing way more last other hand side point time"))
    return Meaning::unsure;
  if (is_among(next.ahead(), "day night")) {
    return is_among(before, "for in after within every of") ? Meaning::number : Meaning::unsure;
  }
  if (read_unit(next)) return Meaning::number;
  if (follows_dosing_verb(place) && says_how_often(next)) return Meaning::number;
  return is_led_as_a_count(place) && could_be_counted(next) ? Meaning::number : Meaning::unsure;
}

bool is_first_or_second_a_number(Place place) {
  const Place next = place + 1;
  if (is_month(place.behind(2)) && place.behind() == "the") return true;
  if (next.ahead() == "of" && (is_month(next.ahead(1)) || next.ahead(2) == "month")) return true;
  if (is_among(next.ahead(), "floor street avenue grade century birthday anniversary percentile edition")) return true;
  if (place.behind() == "the" && is_among(place.behind(2), "on by until") && !could_be_counted(next)) return true;
  return is_paired_with_a_number(place, Form::ordinal);
}

bool is_ordinal_a_word(Place place, const Number& number) {
  if (number.value() <= 2) return !is_first_or_second_a_number(place);
  const std::string_view next = (place + 1).ahead();
  if (number.value() == 3 && is_among(next, "party parties person world")) return true;
  // "Third, we check"
  if (number.value() <= 10 && place->name && place->gap == Gap::stop && place->closing == ",") return true;
  // A fraction
  return number.value() <= 10 && is_among(place.behind(), "a an") && !could_be_counted(place + 1);
}

// "Two to 300 mg" may mean 200, so the 2 is not made to look exact.
bool may_share_a_scale(Place place, const Number& number) {
  const Place link = place + number.length;
  if (!is_among(link.ahead(), "to or") && !(link.ahead() == "and" && place.behind() == "between")) return false;
  const auto upper = link.ahead(1).empty() ? std::nullopt : read_number(link + 1);
  if (!upper || !upper->scale.empty() || number.value() < 1 || upper->value() % 100 != 0) return false;
  const std::int64_t head = upper->value() / (upper->value() % 1000 == 0 ? 1000 : 100);
  return head > number.value() && head <= 3 * number.value();
}

bool is_denominator(std::string_view word) {
  if (is_among(word, "half halves quarter quarters hundreds")) return true;
  const auto name = number_word(word.ends_with('s') ? word.substr(0, word.size() - 1) : word);
  return name && name->form == Form::ordinal && name->value > 2;
}

// "Twenty forty vision" and "acuity is twenty twenty".
Phrase read_acuity(Place place) {
  const auto line = place->text == "twenty" ? read_two_digits(place + 1) : std::nullopt;
  if (!line || line->form != Form::cardinal || line->value < 10 || line->value % 5 != 0) return {};
  const std::string_view before = place.behind(is_among(place.behind(), "is was") ? 2 : 1);
  if (!is_among(before, "vision acuity") && (place + 1 + line->length).ahead() != "vision") return {};
  return {{1 + line->length, std::string("20/").append(std::to_string(line->value))}};
}

}  // namespace

bool is_strength_before_count(const Number& number, Place count) {
  // "Five six times a day" is a range.
  return count->gap == Gap::space && is_small_count(count) && number.form == Form::cardinal &&
         (!number.is_plain() || number.value() > read_digit(count).value_or(0) + 1);
}

Piece spelled_out(Place place, const Number& number) {
  const std::string_view name = number.value() < 100 ? name_of(number.value(), number.form) : "";
  if (name.empty()) return {number.length, digits_of(number, Commas::without)};
  if (place->name) return {number.length};
  const bool starts_sentence = (place - 1)->closing.find_first_of(".?!") != std::string_view::npos;
  return {number.length, starts_sentence ? capitalized(name) : std::string(name)};
}

Piece lone_number(Place place, const Number& number) {
  Piece as_written{number.length};
  if (number.currency != nullptr) return as_written;
  // "1.5 10 mg tablets" would read as one figure.
  if (const Place end = place + number.length; !number.decimals.empty() && end->gap <= Gap::pause) {
    if (const auto strength = read_number(end); strength && !is_small_count(end)) return as_written;
  }
  // Only after figures, since "twenty" and "two" would be joined.
  if (const auto before = (place - 1)->name ? std::nullopt : read_number(place - 1);
      before && before->length == 1 && number.length == 1 && is_strength_before_count(*before, place)) {
    return spelled_out(place, number);
  }
  if (number.form == Form::ordinal && number.length == 1 && is_ordinal_a_word(place, number)) {
    return spelled_out(place, number);
  }
  if (number.is_plain() && may_share_a_scale(place, number)) return as_written;
  if (number.is_plain() && number.whole == "1") {
    const Meaning meaning = meaning_of_one(place);
    if (meaning != Meaning::number) return meaning == Meaning::word ? spelled_out(place, number) : as_written;
  }
  // "Thanks a million"
  const bool is_figurative = place->text == "a" && !number.scale.empty() && !could_be_counted(place + number.length);
  return is_figurative ? as_written : Piece{number.length, digits_of(number, Commas::without)};
}

Phrase read_set_phrase(Place place) {
  const auto number = read_below_hundred(place);
  if (!number) return {};
  const Place next = place + number->length;
  // Whisper writes "1 third".
  if (!place->name) {
    const bool is_fraction = next->gap == Gap::space && (number->value == 1 || next->text.ends_with('s')) &&
                             is_denominator(next->text) && scale_at(next) == 0 && next->text != "hundreds";
    if (!is_fraction) return {};
    return {spelled_out(place, {.whole = place->text}), {}};
  }
  if (number->form == Form::cardinal && next.is_close()) {
    const bool is_alone = !is_unit_or_currency(next + 1) && !((next + 1).is_close() && read_number(next + 1)) &&
                          !follows_code_label(place) && !follows_a_number(place);
    if (number->value == 24 && next->text == "seven" && is_alone) return {{3, "24/7"}};
    if (place->text == "fifty" && next->text == "fifty" && is_alone) return {{2, "50/50"}};
    if (Phrase acuity = read_acuity(place); !acuity.empty()) return acuity;
    if (is_oh(next) &&
        is_among(next.ahead(1), "vicryl monocryl prolene ethilon nylon silk chromic pds suture sutures")) {
      return {{2, std::to_string(number->value).append("-0")}};
    }
    const bool is_fraction = next->text.ends_with('s') || number->value == 1 || next->text == "quarter";
    if (is_fraction && is_denominator(next->text) && (scale_at(next) == 0 || next.ahead(1) == "of")) {
      return {{number->length + 1}};
    }
  }
  if (number->length > 1 || next->gap != Gap::within_word || next->name || is_oh(next)) return {};
  if (next->text == "point" || next->text == "and" || is_unit_or_currency(next)) return {};
  std::size_t length = 2;
  while ((place + length)->gap == Gap::within_word) ++length;
  return {{length}};
}

}  // namespace voxmill::numbers
