#include "text/rules/text_rules.h"

#include <algorithm>

#include "base/error.h"
#include "text/rules/dictation.h"
#include "text/rules/foreign_words.h"
#include "text/rules/numerals.h"
#include "text/rules/replacement.h"
#include "text/rules/word_filters.h"

namespace voxmill {
namespace {

// Empty for English. Parakeet names no language, and is not held to one that it is given, so the words count too.
std::string why_not_english(const Transcript& transcript, bool is_translated) {
  if (transcript.words.empty()) return "";
  std::vector<std::string> languages = transcript.channel_languages;
  languages.insert(languages.end(), transcript.later_languages.begin(), transcript.later_languages.end());
  languages.push_back(transcript.language.value_or(""));
  for (const std::string& language : languages) {
    if (!is_translated && !language.empty() && language != "en") return fmt::format("the language is {}", language);
  }
  return seems_english(transcript.words) ? "" : "some or all of the speech is not English";
}

// Each channel's new words go to the turns in which the old ones were heard, whatever sentences the rules have made.
std::vector<Word> in_turns_of(std::span<const Word> heard, std::span<const std::vector<Word>> channels) {
  std::vector<std::vector<const Word*>> turn_starts(channels.size());
  for (const Word& word : heard) {
    if (&word == heard.data() || word.channel != (&word)[-1].channel) turn_starts[word.channel].push_back(&word);
  }
  std::vector<std::pair<const Word*, Word>> placed;
  for (const std::vector<Word>& channel : channels) {
    for (const Word& word : channel) {
      const std::vector<const Word*>& starts = turn_starts[word.channel];
      placed.emplace_back(std::ranges::upper_bound(starts.begin() + 1, starts.end(), word.start, {}, &Word::start)[-1],
                          word);
    }
  }
  std::ranges::stable_sort(placed, {}, [](const auto& each) { return each.first; });
  std::vector<Word> words;
  words.reserve(placed.size());
  for (auto& each : placed) words.push_back(std::move(each.second));
  return words;
}

}  // namespace

void apply_text_rules(const TextRules& rules, const PhraseLists& key_terms, bool is_translated,
                      Transcript& transcript) {
  const bool needs_english =
      rules.numerals || rules.dictation || rules.redaction || rules.drops_fillers || rules.masks_profanity;
  if (!needs_english && key_terms.empty() && rules.replacements.empty()) return;

  const std::string doubt = needs_english ? why_not_english(transcript, is_translated) : "";
  if (!doubt.empty() && rules.redaction) {
    throw Error(ErrorCode::unsupported, "{}, and {} can be redacted only in English, so no text is written", doubt,
                rules.redaction.masks_entities() ? "personal data" : "numbers");
  }
  if (!doubt.empty() && (rules.numerals || rules.dictation)) {
    transcript.warnings.push_back(
        {"language_not_covered", doubt + ", so numbers and spoken commands stay as the model wrote them"});
  }
  if (!doubt.empty() && rules.masks_profanity) {
    transcript.warnings.push_back({"language_not_covered", doubt + ", and only English profanity is masked"});
  }
  // One side's phrase or number may have the other's turn in its middle.
  std::vector<std::vector<Word>> channels(transcript.channels);
  for (const Word& word : transcript.words) channels[word.channel].push_back(word);
  for (std::vector<Word>& words : channels) {
    if (!key_terms.empty()) words = with_terms_spelled(words, key_terms);
    if (rules.numerals && doubt.empty()) words = with_numerals(words, &transcript.warnings);
    if (rules.dictation && doubt.empty()) words = with_dictation(words, &transcript.warnings);
    if (rules.drops_fillers && doubt.empty()) words = without_fillers(std::move(words));
    if (!rules.replacements.empty()) words = with_replacements(words, rules.replacements);
    if (rules.masks_profanity) mask_profanity(words);
  }
  transcript.words = in_turns_of(transcript.words, channels);
}

}  // namespace voxmill
