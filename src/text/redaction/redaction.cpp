#include "text/redaction/redaction.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "text/redaction/dialogue.h"
#include "text/redaction/digit_runs.h"
#include "text/rules/word_parts.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// By word. A run of digits has a mask with no key.
using Masks = std::vector<std::optional<Mask>>;

Masks masks_of(std::span<const Word> words, std::span<const NameHint> hints, const Redaction& wanted) {
  Masks masks(words.size());
  if (wanted.masks_entities()) {
    Dialogue dialogue(words, hints, wanted);
    find_emails(dialogue);
    find_passwords(dialogue);
    find_streets(dialogue);
    find_identifiers(dialogue);
    if (!hints.empty()) {
      find_names(dialogue);
      find_places(dialogue);
    }
    find_postcodes(dialogue);
    for (int at = 0; at < dialogue.size(); ++at) {
      const Spoken& spoken = dialogue[at];
      // With the fillers inside it.
      const bool goes_on = spoken.mask && spoken.mask == dialogue[at - 1].mask;
      for (std::size_t word = goes_on ? dialogue[at - 1].word : spoken.word; word <= spoken.last_word; ++word)
        masks[word] = spoken.mask;
    }
  }
  if (!wanted.masks_numbers()) return masks;
  for (std::size_t at = 0; const bool is_in_run : words_in_digit_runs(words)) {
    if (is_in_run && !masks[at]) masks[at].emplace();
    ++at;
  }
  return masks;
}

// Other rules can shorten a number ("$5.00" to "$5") or replace the words that announce it, but they keep its place.
void add_heard_masks(std::span<const Word> words, std::span<const Word> heard, const Redaction& wanted, Masks& masks) {
  const Masks earlier = masks_of(heard, {}, wanted);
  std::map<std::pair<int, double>, std::size_t> masked;  // by channel and start
  for (std::size_t at = 0; at < heard.size(); ++at) {
    if (earlier[at]) masked[{heard[at].channel, heard[at].start}] = at;
  }
  for (std::size_t at = 0; at < words.size(); ++at) {
    const Word& word = words[at];
    auto found = masked.find({word.channel, word.start});
    if (found == masked.end()) {
      found = masked.lower_bound({word.channel, word.end});
      if (found == masked.begin() || (--found)->first.first != word.channel || heard[found->second].end <= word.start)
        continue;
    }
    const DigitWord digit = digit_word_of(word);
    if (!masks[at] &&
        (digit.digits > 0 || digit.role == DigitWord::Role::suffix || digit.core == plain_core(heard[found->second])))
      masks[at] = earlier[found->second];
  }
}

bool continues_group(const Word& last, const Word& word) {
  return word.channel == last.channel && word.line_breaks == 0 && word.start - last.end < kSegmentPauseSeconds;
}

// A postcode is part of the address before it.
bool continues_mask(const Mask& first, const Mask& next) {
  const bool is_place = next.entity == Entity::location_zip || next.entity == Entity::location_address;
  return next == first || (first.entity == Entity::location_address && is_place);
}

class Tags {
 public:
  std::string of(const Mask& mask) {
    if (mask.key.empty()) return "[redacted]";
    std::string name(name_of(mask.entity));
    for (char& letter : name) letter = static_cast<char>(letter == '_' ? letter : letter - 'a' + 'A');
    auto& numbers = numbers_[mask.entity];
    return fmt::format("[{}_{}]", name, numbers.try_emplace(mask.key, numbers.size() + 1).first->second);
  }

 private:
  std::map<Entity, std::map<std::string, std::size_t>> numbers_;
};

Word word_for(std::span<const Word> group, const std::string& tag) {
  std::string opening(parts_of(group.front().text).opening);
  std::string closing(parts_of(group.back().text).closing);
  // In "(555) 123-4567" the other bracket goes with the digits.
  if (group.size() > 1 && parts_of(group.front().text).closing.starts_with(')')) std::erase(opening, '(');
  if (group.size() > 1 && parts_of(group.back().text).opening.ends_with('(')) std::erase(closing, ')');
  Word word = merged(group, opening + tag + closing);
  word.is_masked = true;
  return word;
}

}  // namespace

std::vector<Word> redacted(std::span<const Word> words, const Redaction& wanted, std::span<const Word> heard,
                           std::span<const NameHint> hints) {
  Masks masks = masks_of(words, hints, wanted);
  if (!heard.empty() && !std::ranges::equal(words, heard)) add_heard_masks(words, heard, wanted, masks);
  std::vector<Word> result;
  Tags tags;
  for (std::size_t first = 0, end = 1; first < words.size(); first = end++) {
    const std::optional<Mask>& mask = masks[first];
    if (!mask || wanted.only_marks) {
      result.emplace_back(words[first]).is_masked = mask.has_value();
      continue;
    }
    for (; end < words.size() && continues_group(words[end - 1], words[end]); ++end) {
      if (const std::optional<Mask>& next = masks[end]; !next || !continues_mask(*mask, *next)) break;
    }
    result.push_back(word_for(words.subspan(first, end - first), tags.of(*mask)));
  }
  // What a key term replaced may be digits or a name.
  for (Word& word : result) word.replaced.clear();
  return result;
}

}  // namespace voxmill
