// Judges each number by the conversation around it. A topic such as "card number" stays open until it has its digits,
// so a number may be asked for by one side and read in pieces by the other.

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <utility>

#include "base/ascii.h"
#include "text/redaction/mentions.h"
#include "text/redaction/topics.h"

namespace voxmill {
namespace {

// In words.
constexpr int kUnfinishedReach = 45;
constexpr int kFinishedReach = 12;  // for a correction, or a second one
constexpr int kQuantityReach = 15;
constexpr int kPostcodeReach = 10;
constexpr int kLongAgo = -1000;

// Numbers with no topic, each of which stands by itself, are one identifier if they are this close and this many.
struct Chain {
  int gap;  // in words
  int digits;
};
constexpr Chain kCloseChain{5, 7};
constexpr Chain kLooseChain{30, 13};

constexpr std::size_t kMostRemembered = 200;

// A topic that has been raised, and what has been said of it.
struct Question {
  Entity entity;
  int expected;
  bool is_weak;
  int last;  // where it was last spoken of
  std::string key;
  std::string digits;
  int month = 0;
  bool is_guess = false;  // no topic was named

  bool takes_dates() const { return entity == Entity::dob || entity == Entity::credit_card_expiration; }
  bool is_short_secret() const { return entity == Entity::cvv || entity == Entity::password; }
  bool has_begun() const { return !digits.empty() || month > 0; }
  bool is_finished() const { return std::ssize(digits) + (month > 0 ? 1 : 0) >= expected; }
};

// Such as SW1A 1AA or M1 1AE, in lower case and without spaces.
bool is_postcode(std::string shape) {
  for (char& byte : shape) byte = byte >= '0' && byte <= '9' ? '9' : 'a';
  return is_among(shape, "a99aa a999aa aa99aa aa999aa a9a9aa aa9a9aa a9a9a9");
}

class IdentifierFinder {
 public:
  explicit IdentifierFinder(Dialogue& dialogue) : d_(dialogue), mentions_(mentions_in(dialogue)) {}

  void run() && {
    const std::vector<Topic> topics = topics_in(d_);
    visit(topics, [&](std::size_t at) { judge(mentions_[at]); });
    // What no topic accounts for is judged by its form and its neighbours.
    const std::vector<int> close = chained_digits(kCloseChain);
    const std::vector<int> loose = chained_digits(kLooseChain);
    std::vector<Topic> quantities;
    std::ranges::copy_if(topics, std::back_inserter(quantities), [](const Topic& topic) { return !topic.entity; });
    visit(quantities, [&](std::size_t at) {
      const Mention& mention = mentions_[at];
      if (d_[mention.first].claim && loose[at] == 0) return;
      if (Question* question = question_for(mention)) return answer(*question, mention);
      if (!follows_quantity_topic(mention)) return guess(mention, std::max(loose[at], close[at]));
      guess(mention, mention.may_be_time() && close[at] == 0 ? 0 : loose[at]);
    });
    // It may have been said before anyone said what it was.
    for (const Mention& mention : mentions_) {
      const Question* said = is_plain(mention) && mention.size() >= 3 ? repeated_by(mention) : nullptr;
      if (said != nullptr && !is_read_as_quantity(mention))
        d_.claim(mention.first, mention.end, said->entity, said->key);
    }
  }

 private:
  // Each mention that is still to be judged, with the topics before it raised.
  void visit(std::span<const Topic> topics, const std::function<void(std::size_t)>& judge_at) {
    open_.clear();
    quantity_topic_ = last_topic_ = kLongAgo;
    auto topic = topics.begin();
    for (std::size_t at = 0; at < mentions_.size(); ++at) {
      const Mention& mention = mentions_[at];
      // The "sixteen" of "sixteen digits" belongs to its topic.
      for (; topic != topics.end() && topic->end <= mention.first; ++topic) raise(*topic);
      std::erase_if(open_,
                    [&](const Question& question) { return mention.first - question.last > reach_of(question); });
      // "Valid until twelve twenty nine" is no time of day.
      const bool is_reply = mention.may_be_time() && mention.is_bare && !open_.empty() && !open_.back().is_weak &&
                            !open_.back().has_begun() && mention.first - open_.back().last <= 1 &&
                            open_.back().entity != Entity::phone_number;
      if (!d_[mention.first].mask && !is_accounted_for(mention) && (!mention.has_unit || is_reply)) judge_at(at);
    }
  }

  // What only trails a whole number may be the start of a card's.
  bool is_accounted_for(const Mention& mention) const {
    return d_[mention.first].claim && !trailing_.contains(mention.first);
  }

  static bool is_plain(const Mention& mention) { return !mention.has_unit && !mention.has_sign && !mention.is_date(); }

  // "Sodium 138", "at ten fifteen" and "L4-L5".
  bool is_labelled(const Mention& mention) const {
    const int before = mention.first - 1;
    if (mention.size() > 4 || mention.is_read_singly || !d_[mention.first].is_joined) return mention.has_letters;
    return mention.has_letters || (mention.may_be_time() && d_.is(before, "at or")) ||
           (!is_function_word(d_[before].core) && d_[before].digit.role == DigitWord::Role::other &&
            !d_.is(before, "next code number numbers digit digits finally says reads ending ends"));
  }

  static int reach_of(const Question& question) {
    if (question.is_short_secret()) return kUnfinishedReach;
    if (question.is_finished() || (question.is_weak && !question.has_begun())) return kFinishedReach;
    return question.entity == Entity::credit_card ? 2 * kUnfinishedReach : kUnfinishedReach;
  }

  // For each mention, the digits of its chain, or zero.
  std::vector<int> chained_digits(Chain rule) const {
    std::vector<int> totals(mentions_.size());
    std::vector<std::size_t> chain;
    int total = 0;
    const auto end_chain = [&] {
      for (const std::size_t member : std::exchange(chain, {})) totals[member] = total >= rule.digits ? total : 0;
      total = 0;
    };
    for (std::size_t at = 0; at < mentions_.size(); ++at) {
      const Mention& mention = mentions_[at];
      if (!is_plain(mention) || mention.has_scale || mention.is_range || (!mention.is_bare && mention.size() < 2))
        continue;
      if (is_labelled(mention)) continue;
      if (is_accounted_for(mention) && d_[mention.first].claim != Entity::credit_card) continue;
      if (!chain.empty() && mention.first - mentions_[chain.back()].end > rule.gap) end_chain();
      chain.push_back(at);
      total += mention.size();
    }
    end_chain();
    return totals;
  }

  void raise(const Topic& topic) {
    last_topic_ = topic.end;
    if (!topic.entity) {
      quantity_topic_ = topic.end;
      return;
    }
    const auto same = std::ranges::find(open_, *topic.entity, &Question::entity);
    if (same != open_.end() && !same->is_finished() && topic.end - same->last <= reach_of(*same)) {
      same->last = topic.end;
      same->is_weak &= topic.is_weak;
      same->is_guess &= topic.is_vague;
      if (!topic.is_weak) std::rotate(same, same + 1, open_.end());
      return;
    }
    if (same != open_.end()) open_.erase(same);
    // "The code on the back of the card" asks for the code.
    open_.insert(topic.is_weak ? open_.begin() : open_.end(), {.entity = *topic.entity,
                                                               .expected = topic.digits,
                                                               .is_weak = topic.is_weak,
                                                               .last = topic.end,
                                                               .is_guess = topic.is_vague});
  }

  // Whether nothing but a topic could make an identifier of it.
  bool is_read_as_quantity(const Mention& mention) const {
    if (mention.has_sign || mention.is_range || mention.is_year()) return true;
    if (mention.is_read_singly && !mention.has_scale) return false;
    if (mention.has_scale || mention.digits.ends_with("00"))
      return mention.size() < kCloseChain.digits || mention.has_scale;
    if (mention.size() > 4) return false;
    return mention.size() < 4 || follows_quantity_topic(mention) ||
           d_.is(mention.first - 1, "at by until till from around about to") ||
           (mention.may_be_time() && d_.is(mention.first - 1, "or"));
  }

  bool follows_quantity_topic(const Mention& mention) const {
    return mention.first - quantity_topic_ <= kQuantityReach;
  }

  bool answers(const Question& question, const Mention& mention) const {
    const int distance = mention.first - question.last;
    const bool is_direct = distance <= 2 && !question.is_finished() && !question.is_weak;
    // A model may write a piece of a number as a price or a time.
    if (mention.has_sign)
      return is_direct || (question.takes_dates() && !question.has_begun() && quantity_topic_ < question.last);
    if (mention.is_date() && !question.takes_dates()) return is_direct && mention.month == 0;
    if (question.is_weak && !question.has_begun())
      return mention.size() >= 2 &&
             (!is_read_as_quantity(mention) || (distance <= 1 && mention.is_bare && !mention.has_scale));
    const bool has_moved_on = quantity_topic_ > question.last && follows_quantity_topic(mention);
    if (!question.is_finished()) {
      // "Take your time" does not withdraw a question.
      const bool is_awaited = !question.has_begun() && mention.is_bare && !is_labelled(mention) &&
                              (question.takes_dates() ? mention.size() >= 3 : mention.size() == question.expected);
      if (is_awaited) return true;
      const bool is_mid_card = question.entity == Entity::credit_card && question.has_begun() && mention.is_bare;
      if (has_moved_on && distance > 8 && !is_mid_card && (is_read_as_quantity(mention) || mention.is_date()))
        return false;
      return mention.is_bare || mention.size() >= 2 || mention.is_date() || distance <= 8;
    }
    if (question.entity == Entity::dob && mention.is_year() && question.digits.size() < 6) return true;
    if (mention.is_date())
      return mention.month == question.month || (question.month == 0 && Mention{.digits = question.digits}.is_year()) ||
             follows_correction(mention);
    if (question.is_short_secret() && !has_moved_on && mention.is_bare && mention.size() == question.expected &&
        !is_labelled(mention))
      return true;
    if (is_labelled(mention) && !follows_correction(mention) &&
        question.digits.find(mention.digits) == std::string::npos && !mention.has_letters)
      return false;
    // Any other is a new number, and may be a card's.
    if (!is_read_as_quantity(mention))
      return distance <= 2 || follows_correction(mention) || question.digits.find(mention.digits) != std::string::npos;
    return !has_moved_on && mention.is_bare &&
           (distance <= 1 || follows_correction(mention) || question.digits.find(mention.digits) != std::string::npos);
  }

  bool follows_correction(const Mention& mention) const {
    for (int at = mention.first - 3; at < mention.first; ++at) {
      if (d_.is(at, "sorry no mean meant actually rather not correction")) return true;
    }
    return false;
  }

  // The one that was raised last, but an unfinished one before a finished one, and one that is masked before any other.
  Question* question_for(const Mention& mention) {
    Question* best = nullptr;
    const auto rank = [&](const Question& question) {
      const bool is_near = mention.first - question.last <= kFinishedReach;
      return std::tuple(!question.is_finished() && is_near, !question.is_weak || question.has_begun(),
                        d_.wanted().masks(question.entity) && is_near);
    };
    for (Question& question : open_) {
      if (answers(question, mention) && (best == nullptr || rank(question) >= rank(*best))) best = &question;
    }
    return best;
  }

  const Question* repeated_by(const Mention& mention) const {
    const auto found = std::ranges::find_if(
        said_, [&](const Question& said) { return said.digits.find(mention.digits) != std::string::npos; });
    return found == said_.end() ? nullptr : &*found;
  }

  // A postcode needs no topic of its own after an address.
  bool follows_address(const Mention& mention) const {
    for (int at = mention.first - 1; at >= std::max(mention.first - kPostcodeReach, last_topic_); --at) {
      if (is_in_address(d_[at]))
        return mention.size() <= 5 && is_plain(mention) && (mention.is_bare || !is_function_word(d_[mention.end].core));
      if (ends_address(d_[at].core)) break;
    }
    return false;
  }

  void judge(const Mention& mention) {
    if (const auto [first, end] = with_letters(mention); is_postcode(spelling_of(first, end)))
      return d_.claim(first, end, Entity::location_zip, spelling_of(first, end));
    if (follows_address(mention)) raise({.entity = Entity::location_zip, .digits = 5, .end = mention.first});
    if (follows_card(mention)) raise({.entity = Entity::credit_card_expiration, .digits = 3, .end = mention.first});
    if (Question* question = question_for(mention)) answer(*question, mention);
  }

  // Nor does a month and a year after a card's number.
  bool follows_card(const Mention& mention) const {
    const auto card = std::ranges::find(open_, Entity::credit_card, &Question::entity);
    return card != open_.end() && card->digits.size() >= 13 && card->last >= last_topic_ && mention.month > 0 &&
           !mention.has_ordinal && (mention.size() == 2 || mention.is_year());
  }

  void guess(const Mention& mention, int chained) {
    if (mention.is_date() || d_[mention.first].core.find_first_of("/.") != std::string::npos) {
      if (is_birth_date(mention)) d_.claim(mention.first, mention.end, Entity::dob, mention.digits);
      if (mention.is_date() || mention.has_sign || is_birth_date(mention)) return;
    }

    const bool is_chained = chained > 0;
    if (is_among(mention.digits, "999 911 111 112") && !is_chained) return;
    if (!is_chained && (is_read_as_quantity(mention) || (mention.has_letters && mention.size() < 4))) return;
    const int digits = std::max(chained, mention.size());
    const bool is_phone = mention.size() == 10 || mention.size() == 11;
    const Entity entity = is_phone                       ? Entity::phone_number
                          : digits >= 13 && digits <= 19 ? Entity::credit_card
                                                         : Entity::numerical_pii;
    answer(open_.emplace_back(
               Question{.entity = entity, .expected = is_phone ? mention.size() : digits, .is_guess = true}),
           mention);
  }

  // A day, a month and a year that is long past.
  static bool is_birth_date(const Mention& mention) {
    const Mention year{.digits = mention.digits.substr(std::max(4, mention.size()) - 4)};
    const bool is_whole = mention.size() > 4 && mention.size() <= (mention.month > 0 ? 6 : 8) && !mention.has_sign;
    return is_whole && year.is_year() && year.digits < "2020";
  }

  // A number of no known kind is masked as any kind that is wanted and that it could be. So is a card's, under any
  // topic.
  Entity entity_for(const Question& question, const Mention& mention) const {
    const Redaction& wanted = d_.wanted();
    if (wanted.masks(question.entity)) return question.entity;
    const bool is_unknown = (question.is_guess || question.is_weak) && !mention.has_letters;
    if (wanted.masks(Entity::credit_card) && (is_unknown || mention.size() >= 13)) return Entity::credit_card;
    for (int kind = 0; is_unknown && kind <= static_cast<int>(Entity::location_zip); ++kind) {
      if (wanted.masks(static_cast<Entity>(kind)) && mention.size() <= 12) return static_cast<Entity>(kind);
    }
    return question.entity;
  }

  void answer(Question& question, const Mention& mention) {
    const bool is_repeat = question.digits.find(mention.digits) != std::string::npos && mention.size() >= 2;
    if (question.is_finished() && (!is_repeat || mention.size() < 3)) trailing_.insert(mention.first);
    if (question.is_finished() && !is_repeat && mention.size() >= question.expected) question.digits.clear();
    if (question.digits.empty() && (question.month == 0 || mention.month > 0)) {
      const Question* said = mention.size() >= 4 ? repeated_by(mention) : nullptr;
      question.key = said != nullptr && said->entity == question.entity ? said->key : std::to_string(mention.first);
    }
    // A piece that is read back must not count towards the whole, or the rest would be left clear.
    if (!is_repeat || !question.digits.ends_with(mention.digits) || question.entity == Entity::password)
      question.digits += mention.digits;
    question.month = std::max(question.month, mention.month);
    const bool takes_letters = !question.takes_dates() && !question.is_guess &&
                               question.entity != Entity::credit_card && question.entity != Entity::phone_number &&
                               question.entity != Entity::cvv;
    const auto [first, end] = takes_letters ? with_letters(mention, question.entity == Entity::location_zip)
                                            : std::pair(mention.first, mention.end);
    question.last = end;
    // A British postcode ends in letters, after few digits.
    if (question.entity == Entity::location_zip && end > mention.end && question.digits.size() >= 2)
      question.expected = 2;
    const Entity entity = entity_for(question, mention);
    d_.claim(first, end, entity, question.key);
    if (said_.empty() || said_.back().key != question.key) said_.push_back(question);
    said_.back().digits = question.digits;
    said_.back().entity = entity;
    if (said_.size() > kMostRemembered) said_.erase(said_.begin());
  }

  // With the letters and further digits beside it. A model often writes a postcode's letters as a short word or a name.
  std::pair<int, int> with_letters(const Mention& mention, bool is_lenient = false) const {
    const auto is_letters = [&](int at, int inner) {
      const Spoken& spoken = d_[at];
      if (spoken.claim || spoken.core.empty() || (d_[std::max(at, inner)].starts_sentence && !is_lenient)) return false;
      if (is_lenient && d_.is(at, "before")) return at < inner;  // B4
      if (d_.is(at, "a i"))
        return d_.spelled_letters(2 * at - inner) > 0 || !d_[at + 1].is_joined || d_[at + 1].is_number;
      return d_.spelled_letters(at) > 0 || (spoken.hint.is_guessed && spoken.core.size() <= 2) ||
             (spoken.is_all_capitals && spoken.core.size() <= 5 && !d_.is(at, "ok pin id zip iban mrn nhs ssn")) ||
             (is_lenient && !is_function_word(spoken.core) && !d_.is(at, "zip code postcode") &&
              (spoken.core.size() <= 3 || d_.is_proper(at)));
    };
    int first = mention.first;
    int end = mention.end;
    while (is_letters(first - 1, first)) --first;
    while (is_letters(end, end - 1) ||
           (end > mention.end && d_[end].is_number && !d_[end].starts_sentence && end < mention.end + 8))
      ++end;
    return {first, end};
  }

  std::string spelling_of(int first, int end) const {
    std::string spelling;
    for (int at = first; at < end && spelling.size() < 10; ++at) {
      const Spoken& spoken = d_[at];
      if (spoken.is_number && spoken.core.find_first_of("0123456789") == std::string::npos) {
        spelling.append(spoken.digit.digits, '9');
      } else {
        std::ranges::copy_if(spoken.core, std::back_inserter(spelling),
                             [](char byte) { return byte != '-' && byte != '.'; });
      }
    }
    return spelling;
  }

  Dialogue& d_;
  std::vector<Mention> mentions_;
  std::vector<Question> open_;  // the latest last
  std::vector<Question> said_;
  std::set<int> trailing_;  // mentions that a finished question took, by their first words
  int quantity_topic_ = kLongAgo;
  int last_topic_ = kLongAgo;
};

}  // namespace

void find_identifiers(Dialogue& dialogue) { IdentifierFinder(dialogue).run(); }

}  // namespace voxmill
