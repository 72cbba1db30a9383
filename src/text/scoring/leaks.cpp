#include "text/scoring/leaks.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "base/ascii.h"
#include "base/error.h"
#include "text/rules/word_parts.h"
#include "text/scoring/alignment.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

constexpr int kUnlisted = -1;

struct SplitText {
  explicit SplitText(const std::string& text) {
    std::u32string characters = decode_utf8(text);
    std::ranges::replace_if(characters, is_space, U' ');
    std::istringstream stream(encode_utf8(characters));

    for (Word word; stream >> word.text;) {
      std::string& core = cores.emplace_back(plain_core(words.emplace_back(word)));
      if (core.ends_with("'s")) core.resize(core.size() - 2);
    }
  }

  std::vector<Word> words;
  std::vector<std::string> cores;
};

// Normalised words, each with the mark of the words that it came from. A number's words are read together.
struct MarkedWords {
  MarkedWords(std::span<const Word> given, std::span<const int> given_marks, const Normalizer& normalizer) {
    for (std::size_t first = 0, end = 0; first < given.size(); first = end) {
      std::string text;
      for (; end < given.size() && given_marks[end] == given_marks[first]; ++end) text += given[end].text + ' ';
      std::ranges::move(normalizer.words_of(text), std::back_inserter(words));
      marks.resize(words.size(), given_marks[first]);
    }
  }

  std::vector<std::string> words;
  std::vector<int> marks;
};

// Numbers each place where one is spoken, and returns its place in the list. A longer one comes first.
std::vector<std::size_t> mark_occurrences(const SplitText& reference, std::span<const Listed> listed,
                                          std::vector<int>& marks) {
  std::multimap<std::size_t, std::size_t, std::greater<>> by_size;
  for (std::size_t at = 0; at < listed.size(); ++at) by_size.emplace(listed[at].text.size(), at);
  std::vector<std::size_t> occurrences;
  for (const auto& [size, entry] : by_size) {
    const std::vector<std::string> wanted = SplitText(listed[entry].text).cores;
    const auto next = [&](auto from) { return std::search(from, reference.cores.end(), wanted.begin(), wanted.end()); };
    auto found = next(reference.cores.begin());
    if (wanted.empty() || found == reference.cores.end()) {
      throw Error(ErrorCode::bad_manifest_row, R"(an entry of "{}" is not in the "text", word for word)",
                  listed[entry].is_secret ? "secrets" : "keep");
    }
    for (; found != reference.cores.end(); found = next(found + 1)) {
      const std::span<int> own = std::span(marks).subspan(found - reference.cores.begin(), wanted.size());
      if (std::ranges::count(own, kUnlisted) < std::ssize(own)) continue;
      std::ranges::fill(own, static_cast<int>(occurrences.size()));
      occurrences.push_back(entry);
    }
  }
  return occurrences;
}

}  // namespace

std::vector<std::size_t> RedactionErrors::add(const std::string& reference, std::span<const Listed> listed,
                                              std::span<const Word> words, const Normalizer& normalizer) {
  const SplitText split(reference);
  std::vector<int> marks(split.words.size(), kUnlisted);
  const std::vector<std::size_t> occurrences = mark_occurrences(split, listed, marks);
  const MarkedWords said(split.words, marks, normalizer);
  marks.clear();
  for (const Word& word : words) marks.push_back(word.is_masked ? 1 : 0);
  const MarkedWords heard(words, marks, normalizer);

  std::set<int> wrong;
  std::size_t at = 0;
  std::size_t own = 0;
  for (const Edit edit : align(said.words, heard.words)) {
    const bool is_inside =
        edit != Edit::insertion || (at > 0 && at < said.marks.size() && said.marks[at - 1] == said.marks[at]);
    if (edit != Edit::deletion && is_inside) {
      const int mark = said.marks[at];
      const bool is_masked = heard.marks[own] == 1;
      const bool is_secret = mark != kUnlisted && listed[occurrences[mark]].is_secret;
      // The "of" in a date gives nothing away.
      if (is_secret ? !is_masked && !is_among(heard.words[own], "the of and in") : is_masked) wrong.insert(mark);
      if (!is_secret && edit != Edit::insertion) {
        ++other_words.spoken;
        other_words.wrong += is_masked ? 1 : 0;
      }
    }
    at += edit != Edit::insertion ? 1 : 0;
    own += edit != Edit::deletion ? 1 : 0;
  }
  std::set<std::size_t> leaked;
  for (int mark = 0; const std::size_t entry : occurrences) {
    Tally& tally = (listed[entry].is_secret ? secrets : kept)[listed[entry].kind];
    const bool is_wrong = wrong.contains(mark++);
    ++tally.spoken;
    tally.wrong += is_wrong ? 1 : 0;
    if (is_wrong && listed[entry].is_secret) leaked.insert(entry);
  }
  return {leaked.begin(), leaked.end()};
}

}  // namespace voxmill
