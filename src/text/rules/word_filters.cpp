#include "text/rules/word_filters.h"

#include <algorithm>

#include "base/ascii.h"
#include "text/rules/replacement.h"
#include "text/rules/word_list.h"
#include "text/rules/word_parts.h"

namespace voxmill {
namespace {

bool is_hesitation(const Word& word, const Word* next) {
  const WordParts parts = parts_of(word.text);
  const bool starts_answer = next != nullptr && parts.closing.empty() && is_among(plain_core(*next), "huh oh hmm hum");
  return !word.is_verbatim && is_among(parts.core, "uh Uh um Um uhh Uhh umm Umm") && !starts_answer;
}

// Words that are also names or a clinic's terms, such as "Dick" and "prick", are not here.
bool is_profane(std::string_view word) {
  static const WordList kWords(
      "arse arsehole arseholes ass asses asshole assholes badass bastard bastards bitch bitches bitching bitchy "
      "bollocks bugger bullshit bullshitting cock cocks cocksucker crap crappy cunt cunts dammit damn damned damnit "
      "dickhead dickheads dipshit douchebag dumbass fag faggot faggots goddammit goddamn goddamned horseshit jackass "
      "nigga niggas nigger niggers piss pissed pissing pussy shit shite shithead shithole shits shitting shitty slut "
      "sluts tits twat twats wank wanker wankers whore whores");
  for (std::size_t start = 0, end = 0; start < word.size(); start = end + 1) {
    end = std::min(word.find_first_of("-'", start), word.size());
    if (kWords.has(word.substr(start, end - start))) return true;
  }
  return word.find("fuck") != word.npos;
}

}  // namespace

std::vector<Word> without_fillers(std::vector<Word> words) {
  std::vector<Word> kept;
  for (Word& word : words) {
    Word* next = &word == &words.back() ? nullptr : &word + 1;
    if (is_hesitation(word, next)) {
      remove_phrase({&word, 1}, kept, next);
    } else {
      kept.push_back(word);
    }
  }
  return kept;
}

void mask_profanity(std::vector<Word>& words) {
  for (Word& word : words) {
    if (!is_profane(plain_core(word))) continue;
    const WordParts parts = parts_of(word.text);
    word.text = std::string(parts.opening).append("****").append(parts.closing);
  }
}

}  // namespace voxmill
