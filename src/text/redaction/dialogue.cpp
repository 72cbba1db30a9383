#include "text/redaction/dialogue.h"

#include <algorithm>
#include <utility>

#include "base/ascii.h"
#include "text/redaction/digit_runs.h"
#include "text/rules/word_list.h"
#include "text/rules/word_parts.h"
#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

constexpr double kJoinedSeconds = 0.5;

Spoken spoken_of(const Word& word) {
  Spoken spoken{.digit = digit_word_of(word)};
  spoken.stem = spoken.core = spoken.digit.core;
  if (spoken.stem.ends_with("'s")) spoken.stem.resize(spoken.stem.size() - 2);
  const std::u32string letters = decode_utf8(parts_of(word.text).core);
  spoken.hint.is_capital = has_capital(letters);
  spoken.is_all_capitals = spoken.hint.is_capital &&
                           std::ranges::all_of(letters, [](char32_t letter) { return to_capital(letter) == letter; });
  return spoken;
}

// "Sierra whiskey" becomes two letters.
void read_code_words(std::vector<Spoken>& all) {
  static const WordList kCodeWords(
      "alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike november oscar papa "
      "quebec romeo sierra tango uniform victor whiskey whisky x-ray yankee zulu");
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (kCodeWords.has(all[at].core)) places.push_back(at);
  }
  for (std::size_t at = 1; at < places.size(); ++at) {
    Spoken& last = all[places[at - 1]];
    Spoken& next = all[places[at]];
    const bool is_repeated = last.core == next.core && next.core != "alpha";  // "Mike? Mike."
    const std::size_t gap = places[at] - places[at - 1];
    if (is_repeated || gap > 2 || (gap == 2 && all[places[at] - 1].digit.digits == 0)) continue;
    for (Spoken* each : {&last, &next}) each->stem = each->core = each->core.substr(0, 1);
  }
}

}  // namespace

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

bool is_filler(std::string_view core) { return is_among(core, "um umm uh uhh uhm er erm ah eh hm hmm"); }

bool is_function_word(std::string_view core) {
  static const WordList kWords(
      "a about above actually after afternoon again all alright also am an and another any anything are around as at "
      "back be because been before being but by bye call called calling can can't cheers could correct course did "
      "didn't do does doesn't don't down either else evening excellent fantastic fine for from get give go going good "
      "goodbye "
      "got great had has have having he he's hello her here here's hey hi him his hiya how i i'd i'll i'm i've if in "
      "into is isn't it it'll it's its just know last let let's like lovely ma'am madam me mine more morning my name "
      "no nope not now of off oh ohh ok okay on one only or our out over perfect please really right said same see she "
      "she's should sir so some sorry speaking spelled spelt still sure than thank thanks that that'll that's the "
      "their "
      "them then there there's these they they're this those though to today too under up us very want was we we'll "
      "we're well were what what's when where which who who's why with without wonderful would yeah yep yes you you'll "
      "you're you've your yours yup "
      "anyway aye em exactly gotcha maybe probably");
  return kWords.has(core);
}

bool ends_address(std::string_view core) {
  return is_function_word(core) &&
         !is_among(core, "a i the and in which what is it it's that that's ok okay yes yeah right sure go on");
}

Dialogue::Dialogue(std::span<const Word> words, std::span<const NameHint> hints, const Redaction& wanted)
    : wanted_(wanted) {
  std::vector<const Word*> kept;
  bool has_ended = true;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const Word& word = words[at];
    const Word& last = words[at > 0 ? at - 1 : 0];
    has_ended |= ends_sentence(last.text) || last.channel != word.channel || word.line_breaks > 0 ||
                 word.start - last.end >= kSegmentPauseSeconds;
    Spoken spoken = spoken_of(word);
    if (spoken.core.empty() || (is_filler(spoken.core) && !spoken.is_all_capitals)) continue;  // EH3 is a postcode
    spoken.word = at;
    if (spoken.core.size() == 1 && at + 3 < words.size() && plain_core(words[at + 1]) == "as" &&
        plain_core(words[at + 2]) == "in")
      at += 3;
    spoken.last_word = at;
    if (!hints.empty()) spoken.hint = hints[spoken.word];
    spoken.starts_sentence = std::exchange(has_ended, false);
    spoken.may_start_turn = spoken.starts_sentence || word.start - last.end >= kJoinedSeconds;
    spoken.is_joined = !spoken.starts_sentence && spoken_.back().last_word + 1 == spoken.word &&
                       parts_of(last.text).closing.empty() && word.start - last.end < kJoinedSeconds;
    spoken_.push_back(std::move(spoken));
    kept.push_back(&word);
  }
  read_code_words(spoken_);
  for (std::size_t at = 0; const bool is_number : number_words_in(std::move(kept))) spoken_[at++].is_number = is_number;
}

bool Dialogue::is(int at, std::string_view list) const { return is_among((*this)[at].core, list); }

std::optional<int> Dialogue::match(int at, std::string_view pattern) const {
  while (!pattern.empty()) {
    std::string_view choices = take_until(pattern, ' ');
    const bool is_optional = choices.ends_with('?');
    choices.remove_suffix(is_optional ? 1 : 0);
    bool is_found = false;
    while (!is_found && !choices.empty()) is_found = take_until(choices, '|') == (*this)[at].core;
    if (!is_found && !is_optional) return std::nullopt;
    at += is_found ? 1 : 0;
  }
  return at;
}

std::optional<int> Dialogue::match(int at, std::span<const std::string_view> patterns) const {
  std::optional<int> longest;
  for (const std::string_view pattern : patterns) longest = std::max(longest, match(at, pattern));
  return longest;
}

bool Dialogue::is_proper(int at) const {
  const Spoken& spoken = (*this)[at];
  return spoken.hint.is_capital && !spoken.is_number && !is_function_word(spoken.core) &&
         (!spoken.starts_sentence || !spoken.hint.is_common);
}

int Dialogue::spelled_letters(int at) const {
  const std::string& core = (*this)[at].core;
  if (is(at, "a.m p.m")) return 0;
  for (std::size_t place = 0; place < core.size(); ++place) {
    const char byte = core[place];
    if (place % 2 == 0 ? byte < 'a' || byte > 'z' : byte != '-' && byte != '.') return 0;
  }
  return static_cast<int>(core.size() + 1) / 2;
}

std::optional<int> Dialogue::reply_after(int at) const {
  int reply = at + 1;
  while (reply < at + 5 && !(*this)[reply].may_start_turn) ++reply;
  if (!(*this)[reply].may_start_turn) return std::nullopt;
  while (is(reply, "yes yeah yep sure okay ok oh so it it's is that's of course")) ++reply;
  return reply < size() ? std::optional(reply) : std::nullopt;
}

void Dialogue::claim(int first, int end, Entity entity, std::string key) {
  if (key.empty()) {
    for (int at = first; at < end; ++at) key += spoken_[at].stem + ' ';
  }
  for (int at = first; at < end; ++at) {
    spoken_[at].claim = spoken_[at].claim.value_or(entity);
    if (wanted_.masks(entity) && !spoken_[at].mask) spoken_[at].mask = {entity, key};
  }
}

}  // namespace voxmill
