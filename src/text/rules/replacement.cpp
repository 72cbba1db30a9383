#include "text/rules/replacement.h"

#include <algorithm>

#include "text/rules/phrase_matching.h"
#include "text/rules/word_list.h"
#include "text/rules/word_parts.h"

namespace voxmill {
namespace {

constexpr std::string_view kStops = ".,;:!?";

// Lists have IT, U.S., OR, ALL and WHO, which only the model can tell from the words.
bool is_commonest_word(const std::string& word) {
  static const WordList kWords(
      "a ago all am an and any are as at be but by can did do for go had has he her him his how i if in is it its may "
      "me "
      "my no not now of oh on one or our out see she so the to up us was we well were who why will yes you");
  return kWords.has(word);
}

// Nor is "it's" the term IT.
bool is_chance_match(const PhraseMatch& match, const Word& first) {
  if (match.words > 1) return false;
  const std::string core = plain_core(first);
  return is_commonest_word(core.substr(0, core.find('\'')));
}

}  // namespace

void remove_phrase(std::span<const Word> phrase, std::vector<Word>& before, Word* next) {
  const WordParts first = parts_of(phrase.front().text);
  std::string closing(parts_of(phrase.back().text).closing);
  std::erase(closing, ',');
  const bool is_first = starts_sentence(phrase[0], before);
  if (!is_first && first.opening.empty() && !closing.empty()) {
    if (before.back().text.ends_with(',')) before.back().text.pop_back();
    before.back().text += closing;
  }
  if (next == nullptr) return;
  next->line_breaks = std::max(next->line_breaks, phrase[0].line_breaks);
  if (is_first && capitalized(first.core) == first.core) next->text = capitalized(next->text);
  if (closing.empty()) next->text.insert(0, first.opening);
}

namespace {

// As in "Komma => ,", which serves where --dictation does not.
void replace_last_mark(Word& word, const std::string& mark) {
  word.text.erase(word.text.find_last_not_of(kStops) + 1);
  word.text += mark;
}

}  // namespace

std::vector<Word> with_replacements(std::span<const Word> words, const PhraseLists& replacements) {
  std::vector<Word> given(words.begin(), words.end());
  std::vector<Word> result;
  for (std::span<Word> rest = given; !rest.empty();) {
    const std::optional<PhraseMatch> match = match_phrase(replacements, rest, Spaces::exact);
    const bool removes = match && match->entry->text.empty();
    const bool stays = !match || (removes && !match->ending.empty());
    const std::size_t count = stays ? 1 : match->words;
    if (stays) {
      result.push_back(rest[0]);
    } else if (removes) {
      remove_phrase(rest.first(count), result, count < rest.size() ? &rest[count] : nullptr);
    } else if (!result.empty() && match->entry->text.find_first_not_of(kStops) == std::string::npos) {
      replace_last_mark(result.back(), match->entry->text);
    } else {
      append_phrase(*match, rest, result);
    }
    rest = rest.subspan(count);
  }
  return result;
}

std::vector<Word> with_terms_spelled(std::span<const Word> words, const PhraseLists& terms) {
  std::vector<Word> result;
  while (!words.empty()) {
    const std::optional<PhraseMatch> match = match_phrase(terms, words, Spaces::optional);
    if (!match || is_chance_match(*match, words[0])) {
      result.push_back(words[0]);
      words = words.subspan(1);
      continue;
    }
    const std::size_t first = result.size();
    append_phrase(*match, words, result);
    for (Word& word : std::span(result).subspan(first)) word.is_verbatim = true;
    words = words.subspan(match->words);
  }
  return result;
}

}  // namespace voxmill
