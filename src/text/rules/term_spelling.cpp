#include "text/rules/term_spelling.h"

#include "text/rules/phrase_matching.h"
#include "text/rules/word_list.h"
#include "text/rules/word_parts.h"

namespace voxmill {
namespace {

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
