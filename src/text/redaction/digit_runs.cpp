#include "text/redaction/digit_runs.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "base/ascii.h"
#include "text/redaction/digit_words.h"
#include "text/rules/word_list.h"
#include "text/rules/word_parts.h"

namespace voxmill {
namespace {

constexpr int kShortestMaskedRun = 3;
constexpr double kPhrasePauseSeconds = 0.5;

// Words of no known kind that may stand within a run: in a remark of their own, and as a misheard "mm-hmm".
constexpr int kLongestRemark = 8;
constexpr int kLongestMumble = 2;

// Finds the runs in one sequence of words: a channel's, or all channels' by turn.
class DigitRuns {
 public:
  explicit DigitRuns(std::vector<const Word*> words) : words_(std::move(words)), is_digit_(words_.size()) {
    for (const Word* word : words_) read_.push_back(digit_word_of(*word));
    for (std::size_t at = 0; at < size(); ++at) {
      if (is_ordinary(at)) read_[at].role = other;
      // "The second digit is one."
      if (is(at, suffix) && is_joined(at + 1) && is_among(read_[at + 1].core, "digit number")) read_[at].role = link;
    }
    for (std::size_t at = 0; at < size(); ++at) settle_with_previous(at);
    for (std::size_t at = size(); at-- > 1;) {
      if (is_digit_[at] && extends(at, at - 1)) is_digit_[at - 1] = true;
    }
  }

  const std::vector<bool>& digits() const { return is_digit_; }

  std::vector<const Word*> masked_words() const {
    std::vector<const Word*> masked;
    Run run;
    const auto end_run = [&] {
      if (run.is_masked()) masked.insert(masked.end(), run.words.begin(), run.words.end());
      run = {};
    };
    for (std::size_t gap = 0, first = next(0, true); first < size(); first = next(gap, true)) {
      const std::size_t end = next(first, false);
      if (gap > 0 && unknown_words(gap, first) == 0) {
        for (std::size_t at = gap; at < first; ++at) {
          if (may_be_digit(at)) add(run, at);
        }
      } else if (gap > 0 && !is_aside(gap, first, end, run)) {
        end_run();
      }
      for (std::size_t at = first; at < end; ++at) add(run, at);
      gap = end;
    }
    end_run();
    return masked;
  }

 private:
  using enum DigitWord::Role;

  struct Run {
    std::vector<const Word*> words;
    int digits = 0;
    int soundalikes = 0;  // among those

    // "Going to one to see" is no number.
    bool is_masked() const { return digits >= kShortestMaskedRun && digits - soundalikes >= 2; }
  };

  std::size_t size() const { return words_.size(); }
  bool is(std::size_t at, DigitWord::Role role) const { return at < size() && read_[at].role == role; }
  bool may_be_digit(std::size_t at) const { return is(at, oh) || is(at, soundalike); }

  std::size_t next(std::size_t at, bool is_digit) const {
    while (at < size() && is_digit_[at] != is_digit) ++at;
    return at;
  }

  // Whether the word follows the one before it with no mark or pause.
  bool is_joined(std::size_t at) const {
    if (at == 0 || at >= size()) return false;
    const Word& last = *words_[at - 1];
    const Word& word = *words_[at];
    return last.channel == word.channel && parts_of(last.text).closing.empty() && word.line_breaks == 0 &&
           word.start - last.end < kPhrasePauseSeconds;
  }

  bool starts_phrase(std::size_t at) const {
    return !is_joined(at) || is(at - 1, interjection) || is(at, interjection);
  }

  // The middle of "three to five business days".
  bool is_range(std::size_t at) const {
    static const WordList kUnits("seconds minutes hours days weeks months years business working times percent");
    if (!is_joined(at) || !is(at - 1, number) || !is(at + 1, number)) return false;
    const std::size_t unit = read_[at + 1].ends_with_ten && is(at + 2, number) ? at + 3 : at + 2;
    return is_joined(unit) && kUnits.has(read_[unit].core);
  }

  bool is_ordinary(std::size_t at) const {
    static const WordList kAfterOne("moment second sec minute more of");
    static const WordList kObjects("the an my your his her our their this that me you us them it");
    const std::string& core = read_[at].core;
    if (!is_joined(at + 1)) return false;
    if (core == "one")
      return kAfterOne.has(read_[at + 1].core) && (at == 0 || !is_lone_digit(at - 1)) && !follows_number(at);
    if ((core == "to" || core == "and") && is_range(at)) return true;
    return is(at, soundalike) && kObjects.has(read_[at + 1].core);
  }

  bool follows_number(std::size_t at) const { return is_joined(at) && (is(at - 1, number) || may_be_digit(at - 1)); }
  bool completes_ten(std::size_t at) const {
    return is_joined(at) && read_[at - 1].ends_with_ten && read_[at].starts_with_unit;
  }
  bool is_lone_digit(std::size_t at) const { return is(at, number) && read_[at].digits == 1 && !completes_ten(at); }

  // Whether a digit makes one of its neighbour. Beside "twenty", "for" is a word; beside "two", it may be a four.
  bool extends(std::size_t digit, std::size_t neighbour) const {
    const bool is_read_singly = !is(digit, number) ? !is(digit, suffix) : is_lone_digit(digit);
    const bool is_close = is_joined(std::max(digit, neighbour));
    if (is(neighbour, oh)) return is_read_singly || is_close;
    if (is(neighbour, soundalike)) return is_read_singly;
    if (is(neighbour, suffix)) return is_close && (neighbour > digit || read_[neighbour].digits == 0);
    return is_close && neighbour < digit && read_[neighbour].core == "a" && read_[digit].ends_with_scale;
  }

  // The "and" of "hundred and five" and the "point" of "one point five", which digits would not show either.
  bool is_within_number(std::size_t at) const {
    if (!is_joined(at) || !is_joined(at + 1) || !is(at - 1, number) || !is(at + 1, number)) return false;
    return read_[at].core == "point" || (read_[at].core == "and" && read_[at - 1].ends_with_scale);
  }

  void settle_with_previous(std::size_t at) {
    const bool repeats_digit = is(at, repeat) && (is(at + 1, number) || may_be_digit(at + 1));
    const bool starts_zeros = is(at, oh) && is(at + 1, oh) && is(at + 2, oh);
    const bool stands_alone = is(at, soundalike) && starts_phrase(at) && starts_phrase(at + 1);
    is_digit_[at] = is(at, number) || repeats_digit || starts_zeros || stands_alone || is_within_number(at) ||
                    (at > 0 && is_digit_[at - 1] && extends(at - 1, at));
  }

  int unknown_words(std::size_t first, std::size_t end) const {
    int count = 0;
    for (std::size_t at = first; at < end; ++at) count += is(at, other) || is(at, repeat) || is(at, suffix) ? 1 : 0;
    return count;
  }

  // Whether the words from `gap` on only interrupt a run. Digits that are read out come one by one or stand alone,
  // while a number in a sentence has a word after it, as in "2 cards".
  bool is_aside(std::size_t gap, std::size_t first, std::size_t end, const Run& run) const {
    const int unknown = unknown_words(gap, first);
    if (unknown > kLongestRemark) return false;
    if (is_lone_digit(first) && is_lone_digit(first + 1)) return true;
    if (!starts_phrase(end)) return false;
    if (is(gap, interjection) || (run.is_masked() && unknown <= kLongestMumble)) return true;
    if (gap > 1 && is_lone_digit(gap - 1) && is_lone_digit(gap - 2)) return true;
    while (first > gap && is(first - 1, link) && !starts_phrase(first)) --first;
    return starts_phrase(gap) && starts_phrase(first);
  }

  void add(Run& run, std::size_t at) const {
    run.words.push_back(words_[at]);
    run.digits += read_[at].digits - (completes_ten(at) ? 1 : 0);
    run.soundalikes += is(at, soundalike) ? 1 : 0;
  }

  std::vector<const Word*> words_;
  std::vector<DigitWord> read_;
  std::vector<bool> is_digit_;
};

}  // namespace

std::vector<bool> number_words_in(std::vector<const Word*> words) { return DigitRuns(std::move(words)).digits(); }

// Each channel alone gives the runs that the other side talks into, and all together those that change sides.
std::vector<bool> words_in_digit_runs(std::span<const Word> words) {
  std::vector<const Word*> all;
  std::map<int, std::vector<const Word*>> channels;
  for (const Word& word : words) {
    all.push_back(&word);
    channels[word.channel].push_back(&word);
  }
  std::vector<bool> is_masked(words.size());
  const auto mask_runs_in = [&](std::vector<const Word*>& sequence) {
    for (const Word* word : DigitRuns(std::move(sequence)).masked_words()) is_masked[word - words.data()] = true;
  };
  for (auto& channel : channels) mask_runs_in(channel.second);
  if (channels.size() > 1) mask_runs_in(all);
  return is_masked;
}

}  // namespace voxmill
