#include "text/redaction/digit_words.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "text/rules/numbers/lexicon.h"
#include "text/rules/word_list.h"
#include "text/rules/word_parts.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

bool sounds_like_zero(std::string_view word) {
  return word == "oh" || word == "o" || word == "nought" || word == "naught" || word == "nil";
}

int digits_added_by(std::string_view word) {
  if (word == "double") return 1;
  if (word == "triple" || word == "treble") return 2;
  return word == "quadruple" ? 3 : 0;
}

// The lexicon has "forties", but not the "sixes" of "three sixes".
bool is_plural_of_digit(std::string_view word) {
  const auto is_digit_before = [&](std::string_view ending) {
    const auto number =
        word.ends_with(ending) ? numbers::number_word(word.substr(0, word.size() - ending.size())) : std::nullopt;
    return number && number->kind == numbers::Kind::unit && number->form == numbers::Form::cardinal;
  };
  return is_digit_before("s") || is_digit_before("es");
}

bool is_interjection(std::string_view core) {
  static const WordList kWords(
      "ok okay o.k kay alright alrighty right yes yeah yea yep yup sure good great perfect fine correct gotcha thanks "
      "thank sorry please well so no huh aha uh-huh uhuh ah er erm eh");
  const bool is_hum = core.size() > 1 && core.find_first_not_of("mhu-") == std::string_view::npos;
  return is_hum || kWords.has(core);
}

bool is_link(std::string_view core) {
  static const WordList kWords(
      "and then got it it's that that's is was you go ahead on all see i'm ready carry keep going continue followed by "
      "the next last number numbers digit digits mean again wait like dash hyphen slash stroke space point dot comma "
      "period over extension");
  const auto is_money = [&](const numbers::Currency& money) {
    return core == money.one || core == money.many || core == money.hundredth || core == money.hundredths;
  };
  return core.size() <= 1 || kWords.has(core) || std::ranges::any_of(numbers::kCurrencies, is_money);
}

// The runs of letters in a word, which may be glued to digits or joined by hyphens.
std::vector<std::string> spelled_parts_of(std::u32string_view characters) {
  std::vector<std::string> parts;
  std::size_t first = 0;
  for (std::size_t at = 0; at <= characters.size(); ++at) {
    const char32_t character = at < characters.size() ? characters[at] : U' ';
    if (character == '\'' || (is_word_character(character) && !is_decimal_digit(character))) continue;
    if (at > first) parts.push_back(encode_utf8(characters.substr(first, at - first)));
    first = at + 1;
  }
  return parts;
}

void count_digits(DigitWord& word) {
  const std::u32string characters = decode_utf8(word.core);
  word.digits = static_cast<int>(std::ranges::count_if(characters, is_decimal_digit));
  int beside_digits = 0;
  for (const std::string& part : spelled_parts_of(characters)) {
    const std::optional<numbers::NumberWord> number = numbers::number_word(part);
    const bool follows_ten = std::exchange(word.ends_with_ten, number && number->kind == numbers::Kind::ten);
    word.ends_with_scale = number && number->kind == numbers::Kind::scale;
    if (!number) {
      beside_digits += sounds_like_zero(part) ? 1 : digits_added_by(part);
    } else if (number->kind != numbers::Kind::unit) {
      word.digits += word.ends_with_scale ? 3 : 2;
    } else if (number->form == numbers::Form::cardinal && (!follows_ten || number->value == 0)) {
      word.starts_with_unit = word.starts_with_unit || (word.digits == 0 && number->value > 0);
      ++word.digits;
    }
  }
  if (word.digits > 0) word.digits += beside_digits;
}

}  // namespace

DigitWord digit_word_of(const Word& word) {
  using enum DigitWord::Role;
  static const WordList kSoundalikes("for fore to too won ate");
  DigitWord result{.core = plain_core(word)};
  const auto as = [&](DigitWord::Role role, int digits) {
    result.role = role;
    result.digits = digits;
    return std::move(result);
  };
  const std::string_view core = result.core;
  count_digits(result);
  if (result.digits > 0) return as(number, result.digits);
  if (sounds_like_zero(core)) return as(oh, 1);
  if (core == "oh-oh" || core == "double-oh" || core == "double-o") return as(oh, 2);
  if (kSoundalikes.has(core)) return as(soundalike, 1);
  if (const int added = digits_added_by(core)) return as(repeat, added);
  if (is_plural_of_digit(core)) return as(suffix, 2);
  if (numbers::number_word(core)) return as(suffix, 0);
  if (is_interjection(core)) return as(interjection, 0);
  return as(is_link(core) ? link : other, 0);
}

}  // namespace voxmill
