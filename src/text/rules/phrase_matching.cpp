#include "text/rules/phrase_matching.h"

#include <algorithm>

#include "text/rules/word_parts.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

void follow_key(std::string_view key, Spaces spaces, std::vector<Phrases::Prefix>& prefixes) {
  for (const char byte : key) {
    const std::size_t count = prefixes.size();
    for (std::size_t at = 0; at < count; ++at) {
      if (spaces == Spaces::optional) prefixes.push_back(prefixes[at].then(' ').then(byte));
      prefixes[at] = prefixes[at].then(byte);
    }
    std::erase_if(prefixes, [](const Phrases::Prefix& prefix) { return !prefix; });
  }
}

std::string_view possessive_ending(std::string_view core) {
  for (const std::string_view ending : {"'s", "’s"}) {
    if (core.size() > ending.size() && core.ends_with(ending)) return ending;
  }
  return {};
}

// As in "St. John", but not in "insulin. Glargine".
bool has_marks(const Phrases::Entry& entry, std::string_view marks) {
  return std::ranges::all_of(marks, [&](char mark) { return entry.marks.find(mark) != std::string::npos; });
}

std::vector<std::string> split_at_spaces(std::string_view text) {
  std::vector<std::string> parts;
  for (std::size_t first = 0; first < text.size(); first += parts.back().size() + 1) {
    parts.emplace_back(text.substr(first, text.find(' ', first) - first));
  }
  return parts;
}

}  // namespace

std::string key_of(std::string_view text, Capitals capitals) {
  constexpr std::u32string_view kSpacing = U"\u00A0‐‑–—‘’“”„«»…¿¡®™©。，、・";
  std::u32string key;
  for (char32_t character : decode_utf8(compose(text))) {
    if (character < 0x80) character = static_cast<unsigned char>(key_byte(static_cast<char>(character)));
    if (kSpacing.find(character) != std::u32string_view::npos) character = ' ';
    if (character == ' ' && (key.empty() || key.back() == ' ')) continue;
    key += capitals == Capitals::fold ? to_small(character) : character;
  }
  if (key.ends_with(' ')) key.pop_back();
  return encode_utf8(key);
}

std::optional<PhraseMatch> match_phrase(const PhraseLists& lists, std::span<const Word> words, Spaces spaces) {
  std::vector<Phrases::Prefix> prefixes;
  for (const auto& list : lists) prefixes.push_back(list->start());
  std::optional<PhraseMatch> longest;
  std::string inner_marks;
  const auto note = [&](std::size_t count, std::string_view ending) {
    // The first has left out the fewest spaces.
    const auto found = std::ranges::find_if(prefixes, [&](const Phrases::Prefix& prefix) {
      return prefix.whole() != nullptr && has_marks(*prefix.whole(), inner_marks);
    });
    if (found != prefixes.end()) longest = {found->whole(), count, ending};
  };
  for (std::size_t at = 0; at < words.size() && !prefixes.empty(); ++at) {
    const WordParts parts = parts_of(words[at].text);
    const std::string_view ending = possessive_ending(parts.core);
    const std::string key = key_of(parts.core.substr(0, parts.core.size() - ending.size()));
    if (key.empty() || (at > 0 && words[at].line_breaks > 0)) break;
    if (at > 0) inner_marks += parts.opening;
    follow_key(at > 0 && !words[at].follows_closely ? ' ' + key : key, spaces, prefixes);
    note(at + 1, ending);
    if (!ending.empty()) {
      follow_key(" s", spaces, prefixes);
      note(at + 1, {});
    }
    inner_marks += parts.closing;
  }
  return longest;
}

void append_phrase(const PhraseMatch& match, std::span<const Word> words, std::vector<Word>& result) {
  words = words.first(match.words);
  std::vector<std::string> texts = split_at_spaces(match.entry->text);
  const WordParts first = parts_of(words.front().text);
  if (starts_sentence(words[0], result) && has_capital(decode_utf8(first.core)) &&
      !has_capital(decode_utf8(texts.front())))
    texts.front() = capitalized(texts.front());
  // A mark that both have, as in "Inc." at a sentence's end, stands once.
  const WordParts own = {parts_of(texts.front()).opening, {}, parts_of(texts.back()).closing};
  std::string_view closing = parts_of(words.back().text).closing;
  if (match.ending.empty() && closing.starts_with(own.closing)) closing.remove_prefix(own.closing.size());
  const std::string_view opening = first.opening.ends_with(own.opening)
                                       ? first.opening.substr(0, first.opening.size() - own.opening.size())
                                       : first.opening;
  texts.front().insert(0, opening);
  texts.back().append(match.ending).append(closing);

  const Word whole = merged(words, "");
  const double share = (whole.end - whole.start) / static_cast<double>(texts.size());
  for (std::size_t at = 0; at < texts.size(); ++at) {
    Word& word = result.emplace_back(texts.size() == words.size() ? words[at] : whole);
    word.text = std::move(texts[at]);
    if (texts.size() != words.size()) {
      word.start = at == 0 ? whole.start : result[result.size() - 2].end;
      word.end = at + 1 == texts.size() ? whole.end : word.start + share;
    }
    word.line_breaks = at == 0 ? whole.line_breaks : 0;
    word.follows_closely = at == 0 && whole.follows_closely;
  }
}

}  // namespace voxmill
