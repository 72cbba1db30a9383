#include "text/scoring/english_words.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <vector>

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

using Texts = std::vector<std::string_view>;

Texts list(std::string_view spaced) {
  Texts items;
  while (!spaced.empty()) {
    items.push_back(spaced.substr(0, spaced.find(' ')));
    spaced.remove_prefix(std::min(items.back().size() + 1, spaced.size()));
  }
  return items;
}

// Replaces `british` between one of the stems, which may have a prefix, and one of the endings.
struct Rule {
  std::string_view british;
  std::string_view american;
  Texts stems;    // none for any
  Texts endings;  // none for any; "." is the word's end, and "x*" is any that begins with x
};

const std::vector<Rule>& rules() {
  static const std::vector<Rule> all = {
      {"our", "or",
       list("arb ard arm behavi cand clam col demean endeav fav ferv flav harb hon hum lab neighb od parl ranc rig rum "
            "sav savi splend succ tum val vap vig")},
      {"re", "er", list("calib cent fib lit lust meag met och sab scept sepulch somb spect theat"), list(". s 's")},
      {"red", "ered", list("cent"), list(".")},
      {"l", "",
       list("cancel channel counsel dial equal fuel funnel jewel label level marvel model pedal quarrel rival shovel "
            "signal total travel tunnel wool"),
       list("ed ing er ers er's or ors ous ously en")},
      {"l", "ll", list("enro fulfi insta insti"), list(". s ment ments")},
      {"ful", "lful", list("skil wil"), list(". ly ness")},
      {"nce", "nse", list("defe lice offe prete"), list(". s d less")},
      {"lys", "lyz", list("ana cata dia para"), list("e ed er ing")},
      {"ogue", "og", list("anal catal dial"), list(". s")},
      {"is", "ic", list("pract"), list("e ed es ing")},
      {"is", "iz", list("al an ar as at dard er et gn ic id il im in it log nom on or path pt stom ur"),
       list("e ed es ing er ers ation ations")},
      {"ae", "e", list("an arch f gyn h isch leuk p"), list("mi* mo* ma* di* sth* col* olog* ces cal")},
      {"oe", "e", {}, list("sophag* strogen* dema*")},
      {"oe", "e", list("f rrh"), list("a al tal tus")},
  };
  return all;
}

bool fits(const Rule& rule, std::string_view before, std::string_view after) {
  const auto is_stem = [&](std::string_view stem) { return before.ends_with(stem); };
  const auto is_ending = [&](std::string_view ending) {
    if (ending.ends_with('*')) return after.starts_with(ending.substr(0, ending.size() - 1));
    return after == (ending == "." ? "" : ending);
  };
  return (rule.stems.empty() || std::ranges::any_of(rule.stems, is_stem)) &&
         (rule.endings.empty() || std::ranges::any_of(rule.endings, is_ending));
}

// British, then American. Each also stands for the longer words that begin with it.
const Texts& beginnings() {
  static const Texts pairs = list(
      "acknowledgement acknowledgment aeroplane airplane ageing aging aluminium aluminum cheque check cosy cozy "
      "draught draft grey gray jewellery jewelry judgement judgment manoeuvre maneuver mould mold "
      "moustache mustache plough plow programmes programs pyjama pajama sceptic skeptic smoulder smolder sulphur "
      "sulfur tyre tire");
  return pairs;
}

// They end in -ise everywhere.
bool keeps_ise(std::string_view word) {
  static const Texts starts = list("anis aris denis treatis");
  return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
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

std::string american_spelling(std::string word) {
  if (word == "programme") return "program";
  const Texts& pairs = beginnings();
  for (std::size_t at = 0; at < pairs.size(); at += 2) {
    if (word.starts_with(pairs[at])) return word.replace(0, pairs[at].size(), pairs[at + 1]);
  }
  for (const Rule& rule : rules()) {
    if (rule.american == "iz" && keeps_ise(word)) continue;
    for (std::size_t at = word.find(rule.british); at != word.npos; at = word.find(rule.british, at + 1)) {
      const std::string_view text = word;
      if (fits(rule, text.substr(0, at), text.substr(at + rule.british.size()))) {
        word.replace(at, rule.british.size(), rule.american);
        break;
      }
    }
  }
  return word;
}

}  // namespace voxmill
