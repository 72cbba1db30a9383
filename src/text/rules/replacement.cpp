#include "text/rules/replacement.h"

#include <algorithm>

#include "text/rules/phrase_matching.h"
#include "text/rules/word_parts.h"

namespace voxmill {
namespace {

constexpr std::string_view kStops = ".,;:!?";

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

}  // namespace voxmill
