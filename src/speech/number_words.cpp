#include "speech/number_words.h"

#include <algorithm>

#include "base/ascii.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// A figure's confidence is shared among its spellings, and a model often merges a repeated digit, so those stay.
bool is_unsure_number_word(const Word& before, const Word& word, const Word& after) {
  constexpr float kUnsure = 0.6F;
  return word.confidence < kUnsure && digits_in(word) == 0 && is_number(word) && is_number(before) &&
         !are_same_word(word, before) && !are_same_word(word, after);
}

bool are_heard_side_by_side(const Word& before, const Word& after, std::span<const Word> again) {
  const auto first = std::ranges::lower_bound(again, before.start, {}, &Word::middle);
  const auto end = std::ranges::upper_bound(again, after.end, {}, &Word::middle);
  return end - first == 2 && are_same_word(first[0], before) && are_same_word(first[1], after);
}

}  // namespace

int digits_in(const Word& word) {
  return static_cast<int>(std::ranges::count_if(word.text, [](char byte) { return byte >= '0' && byte <= '9'; }));
}

void allow_time_for_figures(std::span<Word> words, double seconds) {
  constexpr double kSecondsPerFigure = 0.5;
  for (std::size_t at = 0; at < words.size(); ++at) {
    Word& word = words[at];
    const int digits = digits_in(word);
    if (digits == 0) continue;
    const double said_by = word.start + kSecondsPerFigure * static_cast<double>(digits + 1);
    word.end = std::max(word.end, std::min(said_by, at + 1 < words.size() ? words[at + 1].start : seconds));
  }
}

bool is_quantity(const Word& word) {
  return (digits_in(word) >= 2 && digits_in(word) <= 4) || word.text.find("ty-") != std::string::npos;
}

bool is_number(const Word& word) {
  const std::string text = ascii_lower_case(word.text.substr(0, word.text.find_first_of("-.,?!")));
  return digits_in(word) > 0 || text.ends_with("ty") || text.ends_with("teen") ||
         is_among(text, "one two three four five six seven eight nine ten eleven twelve hundred thousand");
}

std::vector<TimeSpan> unsure_number_words(std::span<const Word> words) {
  std::vector<TimeSpan> spans;
  for (std::size_t at = 1; at + 1 < words.size(); ++at) {
    if (is_unsure_number_word(words[at - 1], words[at], words[at + 1])) {
      spans.push_back({words[at - 1].start, words[at + 1].end});
    }
  }
  return spans;
}

void drop_unconfirmed_number_words(std::vector<Word>& words, std::span<const Word> again) {
  for (std::size_t at = 1; at + 1 < words.size(); ++at) {
    Word& before = words[at - 1];
    const Word& after = words[at + 1];
    if (!is_unsure_number_word(before, words[at], after) || !are_heard_side_by_side(before, after, again)) continue;
    before.end = words[at].end;
    words.erase(words.begin() + static_cast<std::ptrdiff_t>(at));
  }
}

bool is_same_speech(const Word& first, const Word& second) {
  return are_same_word(first, second) ||
         (is_number(first) && is_number(second) && (digits_in(first) > 0) != (digits_in(second) > 0));
}

}  // namespace voxmill
