#include "text/scoring/english_words.h"

#include <algorithm>
#include <string_view>
#include <vector>

namespace voxmill {
namespace {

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
