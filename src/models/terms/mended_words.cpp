#include "models/terms/mended_words.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/ascii.h"
#include "models/languages.h"
#include "models/terms/contrasts.h"
#include "models/terms/term_trail.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

using Words = std::span<const Word>;

// Words of both searches that stand for the same speech.
struct Stretch {
  Words heard, biased;
  bool is_same = false;
};

// By their longest common subsequence. Runs that differ and are equally long are paired word by word.
std::vector<Stretch> aligned(Words heard, Words biased) {
  std::vector<std::vector<int>> common(heard.size() + 1, std::vector<int>(biased.size() + 1));
  for (std::size_t a = heard.size(); a-- > 0;) {
    for (std::size_t b = biased.size(); b-- > 0;) {
      common[a][b] =
          are_same_word(heard[a], biased[b]) ? common[a + 1][b + 1] + 1 : std::max(common[a + 1][b], common[a][b + 1]);
    }
  }
  std::vector<Stretch> stretches;
  for (std::size_t a = 0, b = 0; a < heard.size() || b < biased.size();) {
    const auto is_same = [&] { return a < heard.size() && b < biased.size() && are_same_word(heard[a], biased[b]); };
    if (is_same()) {
      stretches.push_back({heard.subspan(a++, 1), biased.subspan(b++, 1), true});
      continue;
    }
    const std::size_t first_a = a;
    const std::size_t first_b = b;
    while ((a < heard.size() || b < biased.size()) && !is_same()) {
      ++(b == biased.size() || (a < heard.size() && common[a + 1][b] >= common[a][b + 1]) ? a : b);
    }
    if (a - first_a != b - first_b) {
      stretches.push_back({heard.subspan(first_a, a - first_a), biased.subspan(first_b, b - first_b)});
      continue;
    }
    for (std::size_t at = 0; at < a - first_a; ++at) {
      stretches.push_back({heard.subspan(first_a + at, 1), biased.subspan(first_b + at, 1)});
    }
  }
  return stretches;
}

// Of the words that were heard, with the biased ones from `first` to `end`.
TermTrail trail_of(std::span<const Stretch> stretches, std::size_t first, std::size_t end, const PhraseLists& terms) {
  TermTrail trail(terms);
  for (std::size_t at = 0; at < stretches.size(); ++at) {
    for (const Word& word : at >= first && at < end ? stretches[at].biased : stretches[at].heard) {
      trail.read(terms, word.follows_closely ? word.text : ' ' + word.text, false, 0);
    }
  }
  trail.read_end();
  return trail;
}

std::string bare_text_of(Words words) {
  std::string text = text_of(words);
  return text.erase(text.find_last_not_of(".,?!:;") + 1);
}

// "Creswell" and "Cresswell", or "Elko" and "Elcho". Two drugs that sound alike differ in a consonant.
std::string consonants_of(const Word& word) {
  std::string sounds;
  for (const char byte : word.text) {
    const char letter = key_byte(byte) == 'c' ? 'k' : key_byte(byte);
    if (std::string_view(" aeiouyh").find(letter) == std::string_view::npos && !sounds.ends_with(letter))
      sounds += letter;
  }
  return sounds;
}

// However sure the model is of a name's sound, only the list knows its spelling.
bool respells_name(const Stretch& stretch, Words before) {
  if (stretch.heard.size() != 1 || stretch.biased.size() != 1 || before.empty()) return false;
  const char initial = stretch.heard[0].text[0];
  return initial >= 'A' && initial <= 'Z' && !ends_sentence(before.back().text) && !before.back().text.ends_with(':') &&
         consonants_of(stretch.heard[0]) == consonants_of(stretch.biased[0]);
}

bool is_negation_or_number(const Word& word) {
  const std::string text = ascii_lower_case(bare_text_of({&word, 1}));
  return text.find_first_of("0123456789") != std::string::npos || text.ends_with("n't") ||
         is_among(text,
                  "no not never without one two three four five six seven eight nine ten twelve fifteen twenty thirty "
                  "forty fifty sixty seventy eighty ninety hundred thousand half");
}

// A term may join several words, as "Celexa" does "sell exa", and then the least sure of them counts.
bool must_stay(const Stretch& stretch, Words before, float sure) {
  const auto is_contradicted = [&](const Word& word) {
    return std::ranges::any_of(stretch.biased, [&](const Word& term) { return are_in_contrast(word.text, term.text); });
  };
  if (std::ranges::any_of(stretch.heard, is_contradicted) ||
      are_in_contrast(text_of(stretch.heard), text_of(stretch.biased)))
    return true;
  if (std::ranges::any_of(stretch.heard, is_negation_or_number) &&
      std::ranges::none_of(stretch.biased, is_negation_or_number)) {
    return true;
  }
  return !respells_name(stretch, before) &&
         std::ranges::all_of(stretch.heard, [&](const Word& word) { return word.confidence >= sure; });
}

// Where the shortest run of stretches from `first` that spells a new term ends, or `first` if there is none.
std::size_t end_of_term(std::span<const Stretch> stretches, std::size_t first, Words heard, const PhraseLists& terms,
                        float sure) {
  constexpr std::size_t kLongestTerm = 5;
  const TermTrail own = trail_of(stretches, 0, 0, terms);
  const auto adds_term = [&](std::size_t from, std::size_t end) {
    return !own.has_own_terms_of(trail_of(stretches, from, end, terms));
  };
  for (std::size_t end = first + 1; end <= std::min(stretches.size(), first + kLongestTerm); ++end) {
    const Stretch& last = stretches[end - 1];
    if (last.is_same) continue;
    if (must_stay(last, heard.first(last.heard.data() - heard.data()), sure)) break;
    if (adds_term(first, end)) return adds_term(first + 1, end) ? first : end;
  }
  return first;
}

void share_time(std::span<Word> words, double start, double end) {
  const double each = (end - start) / static_cast<double>(words.size());
  for (Word& word : words) {
    word.start = start;
    word.end = start += each;
  }
}

}  // namespace

std::vector<Word> with_terms_mended(Words heard, Words biased, const PhraseLists& terms, float sure, Times times) {
  const std::vector<Stretch> stretches = aligned(heard, biased);
  std::vector<Word> words;
  for (std::size_t at = 0, term_end = 0; at < stretches.size(); ++at) {
    const Stretch& stretch = stretches[at];
    if (at >= term_end && !stretch.is_same) term_end = end_of_term(stretches, at, heard, terms, sure);
    const bool is_mended = !stretch.is_same && at < term_end;
    const Words taken = is_mended ? stretch.biased : stretch.heard;
    if (taken.empty()) continue;
    const double last_end = words.empty() ? 0 : words.back().end;
    words.insert(words.end(), taken.begin(), taken.end());
    const std::span<Word> added = std::span(words).last(taken.size());
    if (is_mended) added[0].replaced = bare_text_of(stretch.heard);
    if (is_mended == (times == Times::of_biased)) continue;
    const Words timed = is_mended ? stretch.heard : stretch.biased;
    share_time(added, timed.empty() ? last_end : timed.front().start, timed.empty() ? last_end : timed.back().end);
  }
  return words;
}

}  // namespace voxmill
