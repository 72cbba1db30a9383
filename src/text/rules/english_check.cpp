
#include <algorithm>
#include <map>
#include <string>

#include "text/redaction/digit_words.h"
#include "text/rules/foreign_words.h"
#include "text/rules/word_list.h"
#include "text/rules/word_parts.h"
#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// Each word weighs for or against another language, and the sum never falls below zero, so it measures the stretch
// that ends at this word.
constexpr double kOtherScriptWeight = 2.5;
constexpr double kForeignWordWeight = 2;
constexpr double kHintWeight = 1;
constexpr double kUnknownWordWeight = -0.15;
constexpr double kEnglishWordWeight = -3;
constexpr double kForeignStretch = 6.5;
constexpr double kForeignWithoutEnglish = 2.5;  // in all, for a channel that has no common English word

constexpr int kForeignDigitsInARow = 3;
constexpr int kMostWordsBetweenDigits = 3;

// Only those that the other languages lack: not "a", "in", "is", "was" or "to".
bool is_common_english(std::string_view core) {
  static const WordList kWords(
      "the and that with this you your it its it's i'm i'll that's don't she his they their them there what which who "
      "when where how why have has were been would could should can from not but about into our if or yes please thank "
      "thanks name said very just some any one two three five seven eight nine up out than then these those does did");
  return kWords.has(core);
}

bool is_in_other_script(char32_t character) {
  const bool is_latin = character < 0x370 || (character >= 0x1E00 && character < 0x1F00);
  return !is_latin && is_word_character(character) && !is_decimal_digit(character);
}

double weight_of_spelling(std::u32string_view letters) {
  constexpr std::u32string_view kInLoanWords = U"éèêàâçïîñô";
  double weight = kUnknownWordWeight;
  for (const char32_t letter : letters) {
    if (letter < 0xDF || letter >= 0x370 || !is_word_character(letter)) continue;
    if (kInLoanWords.find(letter) == std::u32string_view::npos) return kForeignWordWeight;
    weight = kHintWeight;
  }
  return weight;
}

class ChannelEvidence {
 public:
  void add(const Word& word) {
    const std::string core = plain_core(word);
    add_digits(word.is_verbatim ? std::string_view() : core);
    has_english_ = has_english_ || is_common_english(core);
    if (!word.is_verbatim) add_weight(weight_of(word, core));
    starts_sentence_ = ends_sentence(word.text);
  }

  bool is_foreign() const {
    return has_foreign_number_ || highest_sum_ >= kForeignStretch ||
           (!has_english_ && has_foreign_word_ && total_ >= kForeignWithoutEnglish);
  }

 private:
  void add_weight(double weight) {
    total_ += std::max(0.0, weight);
    has_foreign_word_ = has_foreign_word_ || weight > kHintWeight;
    // Hints only add to a stretch that has begun, or a list of names would make one.
    if (weight == kHintWeight && sum_ <= kHintWeight) return;
    sum_ = std::max(0.0, sum_ + weight);
    highest_sum_ = std::max(highest_sum_, sum_);
  }

  void add_digits(std::string_view core) {
    const bool follows_digit = digits_ > 0 && words_since_digit_ == 0;
    const int count = follows_digit && is_shared_foreign_digit(core) ? 1 : foreign_digits_in(core);
    words_since_digit_ = count > 0 ? 0 : words_since_digit_ + 1;
    digits_ = words_since_digit_ > kMostWordsBetweenDigits ? 0 : digits_ + count;
    has_foreign_number_ = has_foreign_number_ || digits_ >= kForeignDigitsInARow;
  }

  double weight_of(const Word& word, std::string_view core) const {
    if (is_common_english(core)) return kEnglishWordWeight;
    const std::u32string letters = decode_utf8(core);
    // A lone Greek letter is a symbol, as in "β-blocker". Scripts without spaces hold a phrase in one word.
    const auto in_other_script = std::ranges::count_if(letters, is_in_other_script);
    const bool is_unspaced = std::ranges::any_of(letters, [](char32_t letter) {
      return is_in_other_script(letter) && (letter >= 0x2E80 || (letter >= 0xE00 && letter < 0x10A0));
    });
    if (is_unspaced) return kOtherScriptWeight * std::max(1.0, static_cast<double>(in_other_script) / 2);
    if (in_other_script > 1) return kOtherScriptWeight;

    const std::u32string written = decode_utf8(parts_of(word.text).core);
    const auto is_capital = [&](std::size_t at) { return at < written.size() && to_small(written[at]) != written[at]; };
    const bool may_be_name = is_capital(0) && (!starts_sentence_ || is_capital(1));
    if (may_be_name) return 0;
    if (is_common_foreign_word(core)) return kForeignWordWeight;
    if (is_shared_foreign_word(core)) return kHintWeight;
    return is_capital(0) && sum_ == 0 ? 0 : weight_of_spelling(letters);
  }

  double total_ = 0;
  double sum_ = 0;
  double highest_sum_ = 0;
  int digits_ = 0;
  int words_since_digit_ = 0;
  bool has_foreign_number_ = false;
  bool has_foreign_word_ = false;
  bool has_english_ = false;
  bool starts_sentence_ = true;
};

}  // namespace

bool seems_english(std::span<const Word> words) {
  std::map<int, ChannelEvidence> channels;
  for (const Word& word : words) channels[word.channel].add(word);
  return std::ranges::none_of(channels, [](const auto& channel) { return channel.second.is_foreign(); });
}

}  // namespace voxmill
