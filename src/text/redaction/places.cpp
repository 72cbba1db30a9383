#include <algorithm>
#include <map>

#include "text/redaction/medical_words.h"
#include "text/redaction/mentions.h"
#include "text/rules/numbers/units.h"

namespace voxmill {
namespace {

// The second list's are everyday words too.
constexpr std::string_view kStreetWords =
    "street st road rd avenue ave boulevard blvd lane crescent terrace parkway highway mews alley plaza causeway "
    "turnpike expressway freeway";
constexpr std::string_view kMaybeStreetWords =
    "drive way court place close square circle row walk grove gardens hill park trail loop green view rise ridge "
    "parade approach field esplanade key muse wharf quay mount gate path pass crossing run point pike vale end side "
    "yard fields meadows heights "
    "broadway";
constexpr std::string_view kDwellings = "flat apartment apt unit suite floor building room";

constexpr std::string_view kAddressPhrases[] = {
    "address|address's",
    "live|lives|living|moved|moving|reside|staying now? at|on|to|in",
    "where do|are|does you|he|she live|living|based|staying",
    "send|sent|deliver|delivered|ship|shipped|post|posted|mail|mailed it|them|that|out? to",
    "you still at",
    "whereabouts",
    "your street|mail|post",
    "go|goes|went|gone|come|comes out? to",
    "you're|you living",
    "which|what town|city|street|village"};
constexpr int kAddressReach = 25;  // in words

// Whether an address has just been asked for or announced, for each word.
std::vector<bool> words_after_address_phrases(const Dialogue& d) {
  std::vector<bool> follows(d.size());
  for (int at = 0, last = -100; at < d.size(); ++at) {
    follows[at] = at - last <= kAddressReach;
    if (d.match(at, kAddressPhrases) && !d.is(at - 1, "email e-mail ip web")) last = at;
  }
  return follows;
}

bool is_calendar_word(const Dialogue& d, int at) {
  return d.is(at,
              "monday tuesday wednesday thursday friday saturday sunday january february march april may june july "
              "august september october november december am pm a.m p.m mr mrs ms miss dr doctor");
}

bool may_name_place(const Dialogue& d, int at) { return d.is_proper(at) && !d[at].claim && !is_calendar_word(d, at); }

// Back over "flat 2, number 12B". A house's number is short, so that a telephone number before it stays whole.
int number_start(const Dialogue& d, int name) {
  int first = name;
  if (d.spelled_letters(first - 1) == 1 && d[first - 2].is_number) --first;
  for (int digits = 0; d[first - 1].is_number && !d[first - 1].claim && digits < 9; digits += d[first].digit.digits) {
    if (d[first].starts_sentence && digits > 0) break;
    --first;
  }
  if (first == name) return name;
  if (d.spelled_letters(first - 1) == 1 && d[first - 2].is_number && d.is(first - 3, kDwellings)) return first - 3;
  return d.is(first - 1, kDwellings) ? first - 1 : first;
}

// On over "apartment 4B" and the town.
int address_end(const Dialogue& d, int end) {
  while (true) {
    if (d.is(end, kDwellings) && d[end + 1].is_number) {
      for (end += 2; d[end].is_joined && (d[end].is_number || (d.spelled_letters(end) == 1 && !d.is(end, "i")));) ++end;
    } else if (!d[end].starts_sentence &&
               ((may_name_place(d, end) && !d[end].is_all_capitals) || d.is(end, kStreetWords) ||
                (d[end].is_joined && !d[end + 1].is_joined && d.is(end, kMaybeStreetWords)) ||
                (d.is(end, kMaybeStreetWords) && d.is(end + 1, "in and")))) {
      ++end;
    } else if (d.is(end, "in") && d[end + 1].is_joined && !d[end + 2].is_joined && !d[end + 1].is_number &&
               !is_function_word(d[end + 1].core) && !is_calendar_word(d, end + 1)) {
      return end + 2;
    } else {
      return end;
    }
  }
}

// Where the street whose last word is here starts.
std::optional<int> street_start(const Dialogue& d, int at, bool is_expected) {
  const bool is_sure = d.is(at, kStreetWords);
  if (!is_sure && !d.is(at, kMaybeStreetWords)) return std::nullopt;
  int name = at;
  bool is_named = false;
  const auto may_be_name = [&](int place) {
    const Spoken& spoken = d[place];
    return !spoken.core.empty() && !spoken.is_number && !spoken.claim && !is_function_word(spoken.core) &&
           !d.is(place, "address live lives");
  };
  for (; name > at - 4 && may_be_name(name - 1) && (!d[name].starts_sentence || d.is(name - 1, "st")); --name)
    is_named |= d.is_proper(name - 1);
  // "250 West Fifty Seventh Street".
  if (is_sure && d[at].is_joined && is_ordinal_word(d[at - 1].core)) {
    const int ordinal = number_start(d, at - 1);
    return d.is(ordinal - 1, "north south east west") ? number_start(d, ordinal - 1) : ordinal;
  }
  // A street's name may be misheard as any words, as in "73 late you drive".
  for (int other = name - 1; is_expected && other > at - 4 && !d[name - 1].is_number && d[other].is_joined; --other) {
    if (d[other - 1].is_number && !d.is(other - 1, "one") && !d[other].is_number &&
        !numbers::is_unit_name(d[other].core))
      name = other;
  }
  const int first = number_start(d, name);
  const bool has_number = first < name;
  // The name may be heard as a number.
  if (name == at)
    return has_number && is_sure && (is_expected || d.is_proper(at)) ? std::optional(first) : std::nullopt;
  const bool is_titled = d[at].hint.is_capital && d[at - 1].hint.is_capital;
  const bool is_plainly_one = name == at - 1 && d[at].is_joined && !d[at + 1].is_joined && !d[name].hint.is_common;
  if (has_number) return is_sure || is_named || is_expected || is_plainly_one ? std::optional(first) : std::nullopt;
  if (!(is_titled && (is_sure || is_expected)) && !(is_sure && is_expected) && !(is_sure && is_named))
    return std::nullopt;
  while (is_titled && !d[name].hint.is_capital) ++name;
  return name;
}

// Over a house's number before a place, and the words with capitals on both sides.
void widen_places(Dialogue& d) {
  const auto is_place = [&](int at) {
    return d[at].mask && (d[at].claim == Entity::location || d[at].claim == Entity::location_address);
  };
  const auto may_join = [&](int at) {
    return !d[at].claim && d[at].hint.is_capital && !is_function_word(d[at].core) && !is_calendar_word(d, at) &&
           !d.is(at, "zip code postcode");
  };
  const auto take = [&](int at, int from) { d.claim(at, at + 1, d[from].mask->entity, d[from].mask->key); };
  for (int at = d.size() - 2; at >= 0; --at) {
    const bool is_house = !d[at].claim && d[at].digit.role == DigitWord::Role::number;
    const bool is_beside = d[at + 1].is_joined || (!d[at + 1].starts_sentence && (is_house || d.is_proper(at)));
    if (is_place(at + 1) && is_beside &&
        (is_house ||
         (may_join(at) && (d.is_proper(at) || d[at + 1].is_number || d[at + 1].claim == Entity::location_address))))
      take(at, at + 1);
  }
  for (int at = 1; at < d.size(); ++at) {
    if (is_place(at - 1) && d[at].is_joined && may_join(at)) take(at, at - 1);
  }
}

// What stands between a street and its postcode is a town, however it was heard.
void fill_gaps_in_addresses(Dialogue& d) {
  for (int at = 1; at < d.size(); ++at) {
    if (!is_in_address(d[at - 1]) || !d[at - 1].mask) continue;
    int end = at;
    while (end < at + 3 && !d[end].claim && !d[end].starts_sentence && !d.is(end, "zip code postcode is not or")) ++end;
    if (is_in_address(d[end]) && !d[end].starts_sentence) d.claim(at, end, d[at - 1].mask->entity, d[at - 1].mask->key);
  }
}

}  // namespace

void find_streets(Dialogue& d) {
  const std::vector<bool> is_expected = words_after_address_phrases(d);
  for (int at = 0; at < d.size(); ++at) {
    if (d[at].claim) continue;
    std::optional<int> first = street_start(d, at, is_expected[at]);
    // The word for the street may be misheard, or there may be none.
    const bool follows_house_number = d[at - 1].is_number && d[at - 1].digit.role == DigitWord::Role::number &&
                                      !d[at].starts_sentence && may_name_place(d, at) && !d[at].is_all_capitals;
    const bool is_compound = d[at].core.ends_with("way") || d[at].core.ends_with("gate");  // "Kingsway"
    if (!first && (is_expected[at] || is_compound) && follows_house_number && !d.is(at + 1, kStreetWords))
      first = number_start(d, at);
    if (first) d.claim(*first, address_end(d, at + 1), Entity::location_address);
  }
}

void find_places(Dialogue& d) {
  const std::vector<bool> is_expected = words_after_address_phrases(d);
  const std::set<std::string> medical = medical_words_in(d);
  std::map<std::string, Mask> known;
  for (int at = 0, last_address = -100; at < d.size(); ++at) {
    const Spoken& spoken = d[at];
    const bool is_near_address = at - last_address <= 6 || is_in_address(d[at + 1]);
    const bool is_labelled =
        spoken.hint.kind == NameHint::Kind::place && !is_function_word(spoken.core) && !medical.contains(spoken.stem) &&
        !d.is(at, "medical centre center clinic surgery") &&
        (spoken.hint.is_capital || (spoken.hint.is_guessed && (is_near_address || is_expected[at])));
    const bool is_answer = (is_near_address || (is_expected[at] && d.is(at - 1, "in at to on is it's that's"))) &&
                           may_name_place(d, at) && !d[at].is_all_capitals && !medical.contains(spoken.stem);
    const bool is_town = spoken.hint.is_capital && !is_function_word(spoken.core) && d[at + 1].is_joined &&
                         d[at + 1].claim == Entity::location_zip && at - last_address <= 3 &&
                         !d.is(at, "zip code postcode");
    if (!spoken.mask && !spoken.claim && (is_labelled || is_answer || is_town)) {
      int end = at + 1;
      while (d[end].is_joined && may_name_place(d, end) && (is_answer || d[end].hint.kind == NameHint::Kind::place))
        ++end;
      d.claim(at, end, is_near_address ? Entity::location_address : Entity::location);
    }
    if (is_in_address(spoken) || ends_address(spoken.core)) last_address = is_in_address(spoken) ? at : -100;
    const bool is_place =
        spoken.mask && (spoken.mask->entity == Entity::location || spoken.mask->entity == Entity::location_address);
    if (is_place && !spoken.hint.is_common && !spoken.is_number) known.try_emplace(spoken.stem, *spoken.mask);
  }
  for (int at = 0; at < d.size(); ++at) {
    if (const auto found = known.find(d[at].stem); found != known.end())
      d.claim(at, at + 1, found->second.entity, found->second.key);
  }
  widen_places(d);
  fill_gaps_in_addresses(d);
}

}  // namespace voxmill
