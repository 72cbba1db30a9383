// People's names, from the classifier's labels, from the phrases that introduce one, and from those found elsewhere in
// the same recording.

#include <algorithm>
#include <map>
#include <set>

#include "base/ascii.h"
#include "text/redaction/dialogue.h"
#include "text/redaction/medical_words.h"
#include "text/redaction/mentions.h"

namespace voxmill {
namespace {

constexpr std::string_view kTitleWords = "mr mrs ms miss mister missus dr doctor professor prof nurse";
constexpr std::string_view kParticles = "van von de der den del da di la le al el bin ibn st mac";

// Whatever follows these is a name, however it is written.
constexpr std::string_view kIntroductions[] = {"name|surname|names is|was|it's", "name's|surname's",
                                               "name on the|my card|account|policy is", "under the name of?"};

// After these it takes a capital.
constexpr std::string_view kLeadIns[] = {
    "this|that is",
    "is this|that",
    "i'm|it's|that's",
    "i am",
    "speaking|speak|spoke|talking|talk to|with",
    "through to",
    "you've|you reached|got",
    "hi|hello|hey|thanks|morning|afternoon|evening|bye|goodbye|dear|welcome there?",
    "thank you so? much?",
    "ask|asking for",
    "call me",
    "under|try|tell|let",
    "message|call|letter|email from",
    "hold of",
    "just say",
    "down as",
    "ring|phone|contact",
    "all set",
    "wife|husband|partner|son|daughter|mother|father|mum|mom|dad|sister|brother|friend|colleague|boyfriend|girlfriend"};

constexpr std::string_view kNameQuestions[] = {
    "your|his|her|their|the|patient's full|first|last|family|maiden? name|surname",
    "first|last|full name",
    "who am|was i speaking|talking",
    "whose|what|which|family name|name's",
    "who's calling|speaking|this",
    "who is calling|speaking|this",
    "spell|spelled|spelt|spelling"};

// Within one edit.
bool are_alike(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  if (b.size() < 4 || a.size() > b.size() + 1) return a == b;
  const std::size_t same = std::ranges::mismatch(a, b).in2 - b.begin();
  return same == b.size() || a.substr(same + 1) == b.substr(same + (a.size() == b.size() ? 1 : 0));
}

class NameFinder {
 public:
  explicit NameFinder(Dialogue& dialogue)
      : d_(dialogue), is_name_(dialogue.size()), medical_(medical_words_in(dialogue)) {}

  void run() && {
    for (int at = 0; at < d_.size(); ++at) {
      if (d_.match(at, kNameQuestions)) asked_ = at;
      find_at(at);
    }
    // A name that grows by its neighbours gives further words to look for.
    for (int round = 0; round < 2; ++round) {
      grow();
      spread();
    }
    for (int first = 0, end = 0; first < d_.size(); first = std::max(end, first + 1)) {
      for (end = first; has_name(end) && (end == first || d_[end].is_joined || d_.spelled_letters(end) > 0);) ++end;
      if (end > first) d_.claim(first, end, Entity::name, key_of(first, end));
    }
  }

 private:
  // "Anna" shares the tag of an earlier "Anna Lee", unless another name has that part too.
  std::string key_of(int first, int end) {
    std::string key;
    for (int at = first; at < end; ++at) key += d_[at].stem + ' ';
    for (int at = first; at < end; ++at) {
      if (end > first + 1 || !bearers_.contains(d_[at].stem)) bearers_[d_[at].stem].insert(key);
    }
    const std::set<std::string>& bearers = bearers_[d_[first].stem];
    return end == first + 1 && bearers.size() == 1 ? *bearers.begin() : key;
  }

  bool has_name(int at) const { return at >= 0 && at < d_.size() && is_name_[at]; }

  bool may_be_name(int at) const {
    const Spoken& spoken = d_[at];
    return !spoken.core.empty() && !spoken.is_number && !is_function_word(spoken.core) && !d_.is(at, kTitleWords) &&
           spoken.digit.role != DigitWord::Role::interjection && !spoken.mask &&
           !d_.is(at, "monday tuesday wednesday thursday friday saturday sunday god gosh gp gps");
  }

  bool is_medical(int at) const { return medical_.contains(d_[at].stem); }

  void find_at(int at) {
    const Spoken& spoken = d_[at];
    if (spoken.hint.kind == NameHint::Kind::person && may_be_name(at) && !is_medical(at) && spoken.hint.is_capital &&
        (d_.is_proper(at) || spoken.hint.confidence > 0.9F) &&
        spoken.digit.core.size() > 1)  // "Victor Lima" is read as two letters
      is_name_[at] = true;
    if (const std::optional<int> next = d_.match(at, kIntroductions);
        next && !d_.is(at - 1, "company business its drug medication bank street product file brand"))
      take_name(*next + (d_.is(*next, kTitleWords) ? 1 : 0),
                !d_[*next].starts_sentence || !d_[*next + 1].is_joined || d_[*next + 1].hint.is_capital);
    if (d_.is(at, kTitleWords) && (d_[at + 1].is_joined || !d_.is(at, "doctor nurse miss")))
      take_name(at + 1, d_.is(at, "mr mrs mister missus ms dr"));
    const std::optional<int> next = d_.match(at, kLeadIns);
    if (next && !d_[*next].starts_sentence && is_unexplained(*next) && !is_medical(*next)) take_name(*next, false);
    if (next && is_guessed_name(*next)) is_name_[*next] = true;
    // In a farewell, a name that is misheard as a word still sounds like it.
    if (next && d_.is(at, "thanks thank all") && d_[*next + 1].starts_sentence && d_.is(*next + 1, "bye goodbye") &&
        may_be_name(*next) && !d_[*next].starts_sentence && !d_.is(*next, "much lot mate everyone guys doc"))
      is_name_[*next] = true;
    if (is_guessed_name(at) && (d_[at + 1].hint.kind == NameHint::Kind::person || at - asked_ <= 20))
      is_name_[at] = true;
    if (d_.is(at + 1, "speaking here") && d_[at + 1].is_joined && !d_[at + 2].is_joined && is_unexplained(at))
      take_name(at, false);
    const std::optional<int> question =
        std::max(d_.match(at, "who am|was i speaking|talking"), d_.match(at, "and you are"));
    if (const std::optional<int> reply = question ? d_.reply_after(*question - 1) : std::nullopt) take_reply(*reply);
    if (stands_as_name(at)) is_name_[at] = true;
    if (at > asked_ && at - asked_ <= 20) find_answer(at);
    if (d_.is(at, "name name's surname") && (at - asked_ <= 3 || d_[at].starts_sentence) &&
        (!d_.is(at + 1, "is was of") || d_.is(at - 1, "what whose"))) {
      if (const std::optional<int> reply = d_.reply_after(at)) take_reply(*reply);
    }
    take_spelling(at);
  }

  // The classifier knows few of the world's names. An unusual word with a capital is one if it is half of a pair, or is
  // set off at a sentence's end, as when someone is addressed.
  bool stands_as_name(int at) const {
    const Spoken& spoken = d_[at];
    if (!spoken.hint.is_capital || spoken.hint.is_common || spoken.claim || !may_be_name(at) || is_medical(at) ||
        (spoken.hint.kind != NameHint::Kind::none && spoken.hint.confidence > 0.9F && !spoken.hint.is_rare) ||
        spoken.core.find_first_of("0123456789-'") != std::string::npos || is_month_name(spoken.core) ||
        !is_unexplained(at))
      return false;
    const auto is_partner = [&](int other) {
      return d_[std::max(at, other)].is_joined && d_.is_proper(other) && may_be_name(other) && !is_medical(other) &&
             !d_[other].is_all_capitals;
    };
    return is_partner(at - 1) || is_partner(at + 1) ||
           (!spoken.is_joined && !spoken.starts_sentence && d_[at + 1].starts_sentence) ||
           d_.is(at + 1, "told said says called rang phoned asked");
  }

  bool is_guessed_name(int at) const {
    const NameHint& hint = d_[at].hint;
    return hint.is_guessed && hint.kind == NameHint::Kind::person && hint.confidence > 0.9F && may_be_name(at) &&
           !is_medical(at);
  }

  // "This is Harper Valley Bank" and "I'm British" name nobody.
  bool is_unexplained(int at) const {
    int end = at + 1;
    while (d_[end].is_joined && d_.is_proper(end)) ++end;
    const NameHint& hint = d_[at].hint;
    const bool is_sure_of_other = hint.kind != NameHint::Kind::person && hint.kind != NameHint::Kind::none &&
                                  hint.confidence > 0.9F && hint.is_common;
    return !is_sure_of_other && !d_[at].is_all_capitals && (end <= at + 2 || hint.kind != NameHint::Kind::other) &&
           !d_.is(
               end - 1,
               "bank clinic surgery practice insurance services centre center hospital medical health support energy");
  }

  // After "what is your name?", a short phrase of its own.
  void find_answer(int at) {
    if (!d_[at].hint.is_capital || !may_be_name(at) || is_medical(at) || d_[at].claim || d_[at].core.size() == 1)
      return;
    const bool is_pair = d_[at + 1].is_joined && d_.is_proper(at + 1) && may_be_name(at + 1);
    const bool stands_alone = !d_[at].is_joined && !d_[at + 1].is_joined;
    if ((is_pair || (stands_alone && (d_.is_proper(at) || at - asked_ <= 6))) && is_unexplained(at))
      is_name_[at] = true;
  }

  // A few words that follow the question at once are a name, though they were heard as "rose white" or "Pay me".
  void take_reply(int first) {
    int end = first;
    while (end < first + 3 && may_be_name(end) && !d_[end].claim && (end == first || d_[end].is_joined)) ++end;
    if (end == first + 1 && d_.is(end, "me") && d_[end].is_joined) ++end;
    const bool is_whole = !d_[end].is_joined || d_.is(end, "and");
    if (is_whole && !d_.is(first, "hold hang wait pardon excuse first full surname address date certainly absolutely"))
      std::fill(is_name_.begin() + first, is_name_.begin() + end, true);
  }

  void take_name(int first, bool is_certain) {
    const bool is_titled = (d_[first].hint.is_capital || !d_[first].hint.is_common) && d_.is(first - 1, kTitleWords);
    if (!may_be_name(first) || (!is_certain && !d_.is_proper(first) && !is_titled)) return;
    is_name_[first] = true;
    // "Michael brown", in a text without capitals or where the model took a name for a word.
    const bool is_last = !d_[first + 2].is_joined || is_function_word(d_[first + 2].core);
    if (is_certain && d_[first + 1].is_joined && may_be_name(first + 1) && is_last && !d_.is(first - 1, kTitleWords))
      is_name_[first + 1] = true;
  }

  // "S M I T H", "double L" and "B for boy".
  void take_spelling(int first) {
    if (first < spelled_until_) return;
    std::string letters;
    int end = first;
    while (!d_[end].mask) {
      if (d_.spelled_letters(end) > 0) {
        std::ranges::copy_if(d_[end++].core, std::back_inserter(letters), [](char byte) { return byte >= 'a'; });
        if (d_.is(end, "for") && d_[end + 1].core.starts_with(letters.back())) end += 2;
      } else if (d_.is(end, "double") && d_.spelled_letters(end + 1) == 1) {
        letters += d_[++end].core;
      } else {
        break;
      }
    }
    spelled_until_ = end;
    const bool is_invited = first - asked_ <= 25 || first - last_name(first) <= 8;
    if (first < d_.size() && d_[first].is_all_capitals && end == first && first - asked_ <= 12 && may_be_name(first) &&
        !d_[first].claim &&
        (d_.is(asked_, "spell spelled spelt spelling") ||
         (d_[first].core.size() > 3 && first - last_name(first) <= 4) || has_name(first - 1)))
      is_name_[first] = true;
    const bool is_varied = letters.find_first_not_of("ai") != std::string::npos;
    if (!is_varied || medical_.contains(letters) || letters.size() < (is_invited ? 2U : 5U)) return;
    std::fill(is_name_.begin() + first, is_name_.begin() + end, true);
    spellings_.insert(letters);
  }

  int last_name(int before) const {
    for (int at = before - 1; at >= before - 8; --at) {
      if (has_name(at)) return at;
    }
    return -100;
  }

  void grow() {
    const auto joins = [&](int at) {
      return may_be_name(at) && !is_medical(at) &&
             (d_.is_proper(at) ||
              (!d_[at].hint.is_common && !d_[at].core.ends_with("ing") && d_[at].digit.role == DigitWord::Role::other));
    };
    for (int at = 1; at < d_.size(); ++at) {
      const bool is_particle =
          d_.is(at, kParticles) && (d_.is_proper(at + 1) || !d_[at + 1].hint.is_common || d_.is(at + 1, kParticles));
      const bool follows_initial = d_.spelled_letters(at - 1) == 1 && d_.is_proper(at) && !d_[at].hint.is_common;
      if (has_name(at - 1) && (d_[at].is_joined || follows_initial) && !d_[at - 1].core.ends_with("'s") &&
          (joins(at) || is_particle))
        is_name_[at] = true;
    }
    for (int at = d_.size() - 2; at >= 0; --at) {
      if (has_name(at + 1) && d_[at + 1].is_joined && joins(at) && d_.is_proper(at)) is_name_[at] = true;
    }
  }

  void spread() {
    std::set<std::string, std::less<>> names = spellings_;
    for (int at = 0; at < d_.size(); ++at) {
      if (is_name_[at] && d_[at].stem.size() > 1 && !is_function_word(d_[at].core) && !d_.is(at, kParticles) &&
          d_.spelled_letters(at) == 0 && !d_.is(at - 1, "in for"))
        names.insert(d_[at].stem);
    }
    std::map<std::string_view, bool> resembles;  // each word is compared once
    for (int at = 0; at < d_.size(); ++at) {
      const Spoken& spoken = d_[at];
      if (is_name_[at] || !may_be_name(at)) continue;
      if (names.contains(spoken.stem)) {
        // "Will" and "Bill" are words too.
        is_name_[at] = !spoken.hint.is_common || d_.is_proper(at) || (!d_[at + 1].is_joined && !d_[at].is_joined) ||
                       has_name(at - 1) || (spoken.hint.is_capital && !d_[at + 1].is_joined) ||
                       d_.is(at - 1, "thanks hi hello bye okay sorry") || d_.match(at - 2, "thank you");
      } else if ((d_.is_proper(at) || !spoken.hint.is_common) && !is_medical(at)) {
        const auto [known, is_new] = resembles.try_emplace(spoken.stem);
        if (is_new)
          known->second =
              std::ranges::any_of(names, [&](const std::string& name) { return are_alike(name, spoken.stem); });
        is_name_[at] = known->second;
      }
    }
    for (int first = 0, end = 0; first < d_.size(); first = std::max(end, first + 1)) {
      std::string letters;
      // A model may run the letters together, as in "THOMP SON".
      for (end = first; d_.spelled_letters(end) > 0 || (d_[end].is_all_capitals && may_be_name(end)); ++end)
        std::ranges::copy_if(d_[end].core, std::back_inserter(letters), [](char byte) { return byte >= 'a'; });
      const auto is_spelled = [&](const std::string& name) { return are_alike(name, letters); };
      if (letters.size() > 1 && std::ranges::any_of(names, is_spelled))
        std::fill(is_name_.begin() + first, is_name_.begin() + end, true);
    }
  }

  Dialogue& d_;
  std::vector<bool> is_name_;
  std::set<std::string> medical_;
  std::set<std::string, std::less<>> spellings_;
  std::map<std::string, std::set<std::string>> bearers_;  // the whole names that have a word
  int asked_ = -100;                                      // where a name was last asked for
  int spelled_until_ = 0;
};

}  // namespace

void find_names(Dialogue& dialogue) { NameFinder(dialogue).run(); }

}  // namespace voxmill
