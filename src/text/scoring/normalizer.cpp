#include "text/scoring/normalizer.h"

#include <algorithm>
#include <array>

#include "text/scoring/english_numbers.h"
#include "text/scoring/english_words.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

constexpr std::array<std::string_view, 8> kWrittenWithoutSpaces = {"bo", "ja", "km", "lo", "my", "th", "yue", "zh"};

// Longer than any [laughter] or <unk>, so that a stray bracket does not swallow speech.
constexpr std::size_t kMaxTagLength = 40;

bool is_one_of(char32_t character, std::u32string_view set) { return set.find(character) != set.npos; }
bool is_between(char32_t character, char32_t first, char32_t last) { return character >= first && character <= last; }
bool is_digit(char32_t character) { return is_between(character, '0', '9'); }

bool is_han_or_kana(char32_t character) {
  return is_between(character, 0x3040, 0x30ff) || is_between(character, 0x3400, 0x9fff) ||
         is_between(character, 0x20000, 0x3ffff);
}

// Hebrew's and Arabic's vowel signs, and the stroke that stretches an Arabic word: writers may leave them out.
bool is_optional_mark(char32_t character) {
  return (is_between(character, 0x591, 0x5c7) && is_word_character(character)) || is_between(character, 0x64b, 0x652) ||
         character == 0x640 || character == 0x670;
}

std::u32string folded(std::u32string text, Accents accents) {
  std::ranges::replace_if(
      text, [](char32_t character) { return is_one_of(character, U"’‘ʼ´`"); }, U'\'');
  std::ranges::replace(text, U'İ', U'i');
  text = fold(text, accents);
  std::ranges::replace(text, U'ё', U'е');
  std::erase_if(text, is_optional_mark);
  return text;
}

// The length of the tag that begins `text`, or 0.
std::size_t tag_length(std::u32string_view text) {
  if (!is_one_of(text[0], U"[<") || text.size() < 2 || text[1] == ' ' || (text[0] == '<' && is_digit(text[1])))
    return 0;
  const std::size_t end = text.substr(0, kMaxTagLength).find(text[0] == '[' ? ']' : '>');
  return end == text.npos ? 0 : end + 1;
}

// Whether a comma, followed by `rest`, is the one in 1,000.
bool begins_group_of_three(std::u32string_view rest) {
  return std::ranges::find_if_not(rest.substr(0, 4), is_digit) - rest.begin() == 3;
}

// What the mark at `at` says if it joins just two short numbers, as in 1-2, 120/80 or 1,5. Otherwise it is empty.
std::u32string_view joining_words(std::u32string_view text, std::size_t at) {
  constexpr std::u32string_view kInNumbers = U"0123456789-–/,";
  if (!is_one_of(text[at], kInNumbers)) return {};
  const std::size_t nearest = at < 4 ? 0 : at - 4;
  const std::size_t first = nearest + (text.substr(nearest, at - nearest).find_last_not_of(kInNumbers) + 1);
  std::u32string_view pair = text.substr(first, 8);
  pair = pair.substr(0, pair.find_first_not_of(kInNumbers));
  if (pair.ends_with(',')) pair.remove_suffix(1);
  const std::size_t most = text[at] == '/' ? 3 : 2;
  if (at - first > most || first + pair.size() - at - 1 > most ||
      std::ranges::count_if(pair, is_digit) + 1 != std::ssize(pair)) {
    return {};
  }
  return text[at] == '/' ? U" over " : text[at] == ',' ? U"." : U" to ";
}

// Leaves words and spaces. English also keeps decimal points, and its symbols as words of their own.
std::u32string without_punctuation(std::u32string_view text, bool english, bool keeps_apostrophes) {
  std::u32string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char32_t character = text[at];
    const char32_t before = at > 0 ? text[at - 1] : ' ';
    const char32_t after = at + 1 < text.size() ? text[at + 1] : ' ';
    const bool in_word = is_word_character(before) && is_word_character(after);
    const bool in_number = english && is_digit(before) && is_digit(after);
    const bool begins_number = english && (is_space(before) || is_one_of(before, U"($£€"));
    if (is_word_character(character) || (character == '\'' && in_word && keeps_apostrophes) ||
        (character == '.' && in_number)) {
      result += character;
    } else if (const std::size_t length = tag_length(text.substr(at)); length > 0) {
      result += ' ';
      at += length - 1;
    } else if (english && is_one_of(character, U"$£€%&")) {
      result += {' ', character, ' '};
    } else if (begins_number && is_digit(after) && character == '.') {
      result += U"0.";
    } else if (begins_number && (is_digit(after) || is_one_of(after, U"$£€")) && is_one_of(character, U"-−")) {
      result += U"minus ";
    } else if (const std::u32string_view words = in_number ? joining_words(text, at) : U""; !words.empty()) {
      result += words;
    } else if (in_number && character == ':' && text.substr(at + 1, 2) == U"00") {
      result += ' ';
      at += 2;
    } else if (!in_number || character != ',' || !begins_group_of_three(text.substr(at + 1))) {
      result += ' ';
    }
  }
  return result;
}

std::vector<std::string> split(std::u32string_view text, bool by_character) {
  std::vector<std::string> words;
  bool in_word = false;
  for (const char32_t character : text) {
    if (is_space(character)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    words.back() += encode_utf8({&character, 1});
    in_word = !by_character;
  }
  return words;
}

}  // namespace

Normalizer::Normalizer(std::string_view language, bool rewrites)
    : by_character_(std::ranges::count(kWrittenWithoutSpaces, language) > 0),
      english_(rewrites && language == "en"),
      rewrites_(rewrites) {}

std::vector<std::string> Normalizer::words_of(std::string_view text) const {
  std::u32string characters = decode_utf8(text);
  if (rewrites_) {
    characters = without_punctuation(folded(std::move(characters), english_ ? Accents::strip : Accents::keep), english_,
                                     !by_character_);
  }
  std::vector<std::string> words = split(characters, by_character_);
  return english_ ? with_digits_apart(with_numbers_in_digits(in_standard_english(words))) : words;
}

std::string_view assumed_language(std::string_view text) {
  const std::u32string characters = decode_utf8(text);
  // One such character says about as much as three letters.
  const auto weight = 3 * std::ranges::count_if(characters, is_han_or_kana);
  return weight > std::ranges::count_if(characters, is_word_character) ? "zh" : "en";
}

}  // namespace voxmill
