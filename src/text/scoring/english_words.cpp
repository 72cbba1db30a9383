#include "text/scoring/english_words.h"

#include <map>
#include <set>
#include <string_view>

namespace voxmill {
namespace {

using Words = std::vector<std::string>;
using WordSet = std::set<std::string_view>;

bool is_filler(std::string_view word) {
  static const WordSet fillers = {"erm", "hm", "hmm", "mhm", "mm", "mmm", "uh", "uhh", "uhm", "um", "umm"};
  return fillers.contains(word);
}

const Words* full_form(std::string_view word) {
  static const std::map<std::string_view, Words> forms = {
      {"&", {"and"}},
      {"%", {"percent"}},
      {"ain't", {"ain't"}},
      {"alright", {"all", "right"}},
      {"can't", {"cannot"}},
      {"capt", {"captain"}},
      {"dr", {"doctor"}},
      {"dunno", {"do", "not", "know"}},
      {"esq", {"esquire"}},
      {"gimme", {"give", "me"}},
      {"gonna", {"going", "to"}},
      {"gotta", {"got", "to"}},
      {"hon", {"honorable"}},
      {"jr", {"junior"}},
      {"kinda", {"kind", "of"}},
      {"lemme", {"let", "me"}},
      {"let's", {"let", "us"}},
      {"lt", {"lieutenant"}},
      {"ma'am", {"madam"}},
      {"mr", {"mister"}},
      {"mrs", {"missus"}},
      {"mt", {"mount"}},
      {"o", {"oh"}},
      {"ok", {"okay"}},
      {"prof", {"professor"}},
      {"rev", {"reverend"}},
      {"sgt", {"sergeant"}},
      {"shan't", {"shall", "not"}},
      {"sorta", {"sort", "of"}},
      {"sr", {"senior"}},
      {"st", {"saint"}},
      {"vs", {"versus"}},
      {"wanna", {"want", "to"}},
      {"won't", {"will", "not"}},
      {"y'all", {"you", "all"}},
  };
  const auto found = forms.find(word);
  return found != forms.end() ? &found->second : nullptr;
}

// After any other word, 's may be a possessive.
bool is_pronoun(std::string_view word) {
  static const WordSet pronouns = {"he",    "here", "how",  "it",    "she", "that",
                                   "there", "what", "when", "where", "who", "why"};
  return pronouns.contains(word);
}

// Whether 's and 'd before this word are "has" and "had".
bool follows_have(std::string_view word) {
  static const WordSet participles = {"been", "better", "done", "gone", "got", "had", "seen", "taken"};
  return participles.contains(word);
}

struct Contraction {
  std::string_view stem;
  std::string_view ending;  // written out; empty if the word is no contraction
};

Contraction split_contraction(std::string_view word, std::string_view next) {
  if (word.size() > 3 && word.ends_with("n't")) return {word.substr(0, word.size() - 3), "not"};
  const std::size_t apostrophe = word.rfind('\'');
  if (apostrophe == word.npos) return {};
  const std::string_view stem = word.substr(0, apostrophe);
  const std::string_view ending = word.substr(apostrophe + 1);
  if (ending == "m") return {stem, "am"};
  if (ending == "re") return {stem, "are"};
  if (ending == "ve") return {stem, "have"};
  if (ending == "ll") return {stem, "will"};
  if (ending == "d") return {stem, follows_have(next) ? "had" : "would"};
  if (ending == "s" && is_pronoun(stem)) return {stem, follows_have(next) ? "has" : "is"};
  return {};
}

void append_in_full(std::string_view word, std::string_view next, Words& result) {
  Words endings;  // as in "shouldn't've", last first
  while (full_form(word) == nullptr) {
    const auto [stem, ending] = split_contraction(word, next);
    if (ending.empty()) break;
    endings.emplace_back(ending);
    word = stem;
  }
  if (const Words* form = full_form(word)) {
    result.insert(result.end(), form->begin(), form->end());
  } else if (!is_filler(word)) {
    result.push_back(american_spelling(std::string(word)));
  }
  result.insert(result.end(), endings.rbegin(), endings.rend());
}

}  // namespace

Words in_standard_english(const Words& words) {
  Words result;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view next = at + 1 < words.size() ? std::string_view(words[at + 1]) : "";
    if (words[at] == "per" && next == "cent") {
      result.emplace_back("percent");
      ++at;
    } else if (words[at] == "mm") {
      result.push_back(words[at]);  // a filler or a unit, which shows once numbers are digits
    } else {
      append_in_full(words[at], next, result);
    }
  }
  return result;
}

}  // namespace voxmill
