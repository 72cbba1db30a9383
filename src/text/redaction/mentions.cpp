#include "text/redaction/mentions.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/ascii.h"
#include "text/rules/numbers/lexicon.h"
#include "text/rules/numbers/units.h"
#include "text/rules/word_list.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

using Role = DigitWord::Role;

constexpr int kLongestQuantity = 6;  // in digits, unless it has a scale

bool is_written(std::string_view core) { return std::ranges::any_of(decode_utf8(core), is_decimal_digit); }

int month_named(std::string_view core) {
  constexpr std::array kMonths{"january jan",  "february feb", "march",  "april",          "may",
                               "june",         "july",         "august", "september sept", "october oct",
                               "november nov", "december dec"};
  const auto* found = std::ranges::find_if(kMonths, [&](const char* names) { return is_among(core, names); });
  return found == kMonths.end() ? 0 : static_cast<int>(found - kMonths.begin()) + 1;
}

bool is_unit_word(std::string_view core) {
  static const WordList kOthers(
      "dollar dollars bucks euro euros quid grand p.m a.m pm am o'clock oclock business working calendar stone "
      "digit digits more tablespoon tablespoons percent per hourly daily weekly monthly pints glasses cups cigarettes");
  core = core.substr(0, core.find('/'));
  return core.size() > 1 && (kOthers.has(core) || numbers::is_unit_name(core) || numbers::is_dose_form(core));
}

// As in $5, 5%, 500mg, 9am, 4:15, 2.5, 120/80, 45-year-old and one-sided.
bool is_signed(std::string_view core) {
  if (!is_written(core)) {
    const std::string_view last = core.substr(core.rfind('-') + 1);
    return last != core && last.size() > 2 && !numbers::number_word(last);
  }
  const auto starts = [&](const numbers::Currency& money) { return core.starts_with(money.symbol); };
  const std::string_view figure = core.substr(0, core.find_first_not_of("0123456789.,:/"));
  std::string_view rest = core.substr(figure.size());
  if (rest.starts_with('-')) rest = rest.substr(1, rest.find('-', 1) - 1);
  if (std::ranges::any_of(numbers::kCurrencies, starts) || rest == "%" || is_unit_word(rest)) return true;
  if (figure.size() > 7 && figure[figure.size() - 3] == '.' && figure[figure.size() - 7] == ',') return true;
  return rest.empty() && figure.size() <= kLongestQuantity + 1 &&
         std::ranges::count_if(figure, [](char byte) { return byte == '.' || byte == ':' || byte == '/'; }) == 1;
}

class MentionReader {
 public:
  explicit MentionReader(const Dialogue& dialogue) : d_(dialogue) {}

  std::vector<Mention> read() && {
    for (int first = 0; first < d_.size(); ++first) {
      if (!is_part(first)) continue;
      int end = first + 1;
      if (!is_signed(d_[first].core)) {
        while (const int next = next_part(end)) end = next + 1;
      }
      // The "for" of "booked for two fifteen" is no digit.
      const bool follows_preposition =
          d_.is(first, "for to") && end > first + 1 && is_spoken_time(mention_of(first + 1, end));
      add_with_tail(first + (follows_preposition ? 1 : 0), end);
      first = end - 1;
    }
    // "From two to five milligrams", "120 over 80" and "7 out of 10".
    for (std::size_t at = mentions_.size(); at-- > 1;) {
      Mention& earlier = mentions_[at - 1];
      Mention& later = mentions_[at];
      if (earlier.size() > 4 || earlier.is_read_singly || earlier.is_date()) continue;
      const bool is_ratio =
          d_.match(earlier.end, "over") == later.first || d_.match(earlier.end, "out of") == later.first;
      later.has_unit |= is_ratio && later.size() <= 3;
      const bool is_range = d_.match(earlier.end, "to|or|and|until|till|through") == later.first;
      earlier.has_unit |= (is_ratio || is_range) && (later.has_unit || later.has_sign);
    }
    return std::move(mentions_);
  }

 private:
  bool is_figure(int at) const { return d_[at].is_number || is_ordinal_word(d_[at].core); }

  // "May" and "march" are also verbs.
  bool is_month(int at) const {
    if (month_named(d_[at].core) == 0) return false;
    const bool is_beside_figure =
        is_figure(at + 1) || d_.is(at - 1, "of") || (is_figure(at - 1) && !d_.is(at + 1, "i we"));
    return !d_.is(at, "may march jan") || is_beside_figure || (d_.is(at + 1, "the of") && is_figure(at + 2));
  }

  // "Which one" and "a new one" count nothing.
  bool is_pronoun(int at) const {
    return d_.is(at, "one") && d_[at].is_joined && !d_[at + 1].is_number &&
           (d_.is(at - 1, "the that this") || (d_[at - 1].digit.role == Role::other && !d_.is(at - 1, "is it's") &&
                                               !is_month(at - 1) && d_.spelled_letters(at - 1) == 0));
  }

  bool is_day(int at) const {
    const int after = at + (d_.is(at + 1, "of") ? 2 : 1);
    return is_ordinal_word(d_[at].core) &&
           (is_month(after) || is_month(at - (d_.is(at - 1, "the") ? 2 : 1)) ||
            (after > at + 1 && d_.is(after, "the") && is_ordinal_word(d_[after + 1].core)) ||
            (d_.is(at - 1, "the") && !d_[at + 1].is_joined));
  }

  bool is_part(int at) const {
    return !d_[at].claim && ((d_[at].is_number && !is_pronoun(at)) || is_month(at) || is_day(at));
  }

  // The next word of the same mention, or zero.
  int next_part(int end) const {
    const bool is_in_date = is_month(end - 1) || is_day(end - 1);
    const int next = *d_.match(end, is_in_date ? "of? the?" : "dash|hyphen|slash|stroke|dot?");
    const bool is_new_date = d_[next].starts_sentence && is_month(next);
    return is_part(next) && !is_signed(d_[next].core) && !is_new_date ? next : 0;
  }

  bool has_unit_at(int at) const {
    static constexpr std::string_view kPhrases[] = {
        "a|p m",   "in the morning|afternoon|evening", "a|an day|week|month|year|night|hour", "and a half", "o clock",
        "at night"};
    return d_[at].is_joined && (is_unit_word(d_[at].core) || d_.match(at, kPhrases)) &&
           !(d_.match(at, "am i") && d_[at + 1].is_joined);
  }

  // In "1234 5678 for 50 dollars", the unit has only the last of the words.
  void add_with_tail(int first, int end) {
    if (has_unit_at(end)) {
      int tail = end - 1;
      const auto goes_on = [&](int at) {
        return d_[at].is_joined && !d_.is(at - 1, "for") && !is_month(at - 1) && !is_day(at - 1) &&
               (!is_written(d_[at - 1].core) || d_[at - 1].digit.digits <= 2);
      };
      while (tail > first && goes_on(tail)) --tail;
      const Mention quantity = mention_of(tail, end);
      if (quantity.size() <= kLongestQuantity || quantity.has_scale) {
        if (const int head = tail - (d_.is(tail - 1, "for") ? 1 : 0); head > first)
          mentions_.push_back(mention_of(first, head));
        mentions_.emplace_back(quantity).has_unit = true;
        return;
      }
    }
    mentions_.push_back(mention_of(first, end));
  }

  static void add_spoken(std::string_view word, Mention& mention, bool& awaits_unit) {
    const auto number = numbers::number_word(word);
    const bool completes_ten = std::exchange(awaits_unit, number && number->kind == numbers::Kind::ten);
    if (!number) {
      mention.digits += is_among(word, "oh o")       ? "0"
                        : is_among(word, "to too")   ? "2"
                        : is_among(word, "for fore") ? "4"
                                                     : "";
    } else if (number->kind == numbers::Kind::scale) {
      mention.has_scale = true;
      mention.digits += "00";
    } else {
      if (completes_ten && number->kind == numbers::Kind::unit && number->value > 0) mention.digits.pop_back();
      mention.digits += std::to_string(number->value);
    }
  }

  Mention mention_of(int first, int end) const {
    Mention mention{first, end};
    bool awaits_unit = false;
    int singles = 0;
    int sure_digits = 0;
    int in_a_row = 0;  // no amount has three single digits in a row
    bool is_read_out = false;
    for (int at = first; at < end; ++at) {
      const std::string& core = d_[at].core;
      const int before = mention.size();
      if (is_written(core)) {
        for (const char32_t character : decode_utf8(core)) {
          if (is_decimal_digit(character)) mention.digits += character <= '9' ? static_cast<char>(character) : '?';
        }
        mention.has_scale |= core.size() > 4 && core[core.size() - 4] == ',';
        mention.has_letters |= !is_ordinal_word(core) &&
                               std::ranges::any_of(core, [](unsigned char byte) { return std::isalpha(byte) != 0; });
      } else {
        for (std::string_view rest = core; !rest.empty();) add_spoken(take_until(rest, '-'), mention, awaits_unit);
      }
      const bool is_repeated = at > first && d_[at - 1].digit.role == Role::repeat;
      if (is_repeated && mention.size() > before) mention.digits.append(d_[at - 1].digit.digits, mention.digits.back());
      const bool is_single = mention.size() == before + 1 || d_[at].digit.role == Role::repeat || is_repeated;
      singles += is_single ? mention.size() - before : 0;
      in_a_row = is_single ? in_a_row + 1 : 0;
      is_read_out |= in_a_row >= 3 && !mention.has_sign;
      sure_digits += d_[at].digit.role == Role::soundalike ? 0 : mention.size() - before;
      mention.is_range |= core == "to" && at > first && at <= first + 2 && end <= at + 4;
      mention.month = std::max(mention.month, month_named(core));
      mention.has_ordinal |= is_ordinal_word(core);
      mention.has_sign |= is_signed(core) || (core == "point" && mention.size() <= 3);
    }
    mention.has_scale &= !is_read_out;
    mention.has_ordinal &= !is_read_out || mention.month > 0;  // "Oh one six one. One second."
    mention.is_range = mention.is_range && mention.size() <= 7;
    mention.is_read_singly = singles >= 3 && singles == mention.size() && sure_digits >= 2 && !mention.is_range;
    const Role next = d_[end].digit.role;
    mention.is_bare = !d_[end].is_joined || next == Role::interjection || next == Role::link || d_.is(end, "sorry");
    // "Two cards", and "three kids".
    const std::string& noun = d_[end].core;
    mention.has_unit = !mention.is_bare && mention.size() <= 2 && !mention.is_date() && noun.size() > 3 &&
                       noun.ends_with('s') && !is_function_word(noun);
    mention.has_unit |= is_quantity_by_its_phrase(mention);
    return mention;
  }

  // "Two fifteen", and not "215".
  bool is_spoken_time(const Mention& mention) const {
    return mention.may_be_time() && !mention.is_date() && !mention.has_scale && mention.end > mention.first + 1 &&
           d_[mention.first + 1].digit.digits >= 2 - (d_.is(mention.first + 1, "twenty thirty forty fifty") ? 1 : 0);
  }

  // "I'm forty", "five pounds fifty", "half past two" and "Friday at ten fifteen".
  bool is_quantity_by_its_phrase(const Mention& mention) const {
    const int first = mention.first;
    if (mention.may_be_time()) {
      return (is_spoken_time(mention) && d_[first].is_joined &&
              d_.is(first - 1, "at for until till by around either or else after before do")) ||
             d_.match(mention.end, "on|next|this monday|tuesday|wednesday|thursday|friday|saturday|sunday") ||
             d_.is(first - (d_.is(first - 1, "at") ? 2 : 1),
                   "monday tuesday wednesday thursday friday saturday sunday today tomorrow tonight") ||
             (d_[mention.end].is_joined && d_.is(mention.end, "appointment slot suit suits"));
    }
    if (mention.size() > 2 || mention.is_date()) return false;
    return d_.match(first - 2, "half|quarter past|to|after") || d_.is(mention.end, "past") ||
           (d_[first].is_joined && d_.is(first - 1, "past half quarter pound pounds dollar dollars euro euros")) ||
           (d_[first].is_joined && mention.size() == 2 && d_.is(first - 1, "i'm am aged"));
  }

  const Dialogue& d_;
  std::vector<Mention> mentions_;
};

}  // namespace

bool is_month_name(std::string_view core) { return month_named(core) > 0; }

bool is_ordinal_word(std::string_view core) {
  if (is_written(core))
    return (core.size() == 3 || core.size() == 4) && is_among(core.substr(core.size() - 2), "st nd rd th");
  const auto number = numbers::number_word(core.substr(core.rfind('-') + 1));
  return number && number->form == numbers::Form::ordinal;
}

std::vector<Mention> mentions_in(const Dialogue& dialogue) { return MentionReader(dialogue).read(); }

}  // namespace voxmill
