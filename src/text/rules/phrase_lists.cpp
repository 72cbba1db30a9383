#include "text/rules/phrase_lists.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "text/rules/list_file.h"
#include "text/rules/list_lines.h"
#include "text/rules/phrase_matching.h"
#include "text/rules/word_parts.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

// A model may write KeyBank as "Key Bank", and B12 as "B-12".
std::string with_parts_apart(std::string_view term) {
  std::u32string apart;
  char32_t before = ' ';
  for (const char32_t character : decode_utf8(term)) {
    const bool starts_capital = to_small(character) != character && to_capital(before) != before;
    if (starts_capital || is_decimal_digit(character) != is_decimal_digit(before)) apart += ' ';
    apart += before = character;
  }
  return encode_utf8(apart);
}

std::string marks_of(std::string phrase) {
  std::erase_if(phrase, [](char byte) { return byte == ' ' || key_byte(byte) != ' '; });
  return phrase;
}

class PhraseCollector {
 public:
  void add_term(const std::string& term) {
    count(term, term);
    const std::string apart = with_parts_apart(term);
    const std::string key = key_of(apart);
    entries_.push_back({key, term, marks_of(term)});
    if (is_ascii(term)) return;
    // The search folds only ASCII's capitals, and a model may leave out a Latin letter's accent or the dots of ё.
    const std::string bare = key_of(encode_utf8(fold(decode_utf8(apart), Accents::strip)));
    std::u32string dotless = decode_utf8(key);
    std::ranges::replace(dotless, U'ё', U'е');
    for (const std::string& other : {key_of(apart, Capitals::keep), key_of(capitalized(key), Capitals::keep),
                                     is_ascii(bare) ? bare : encode_utf8(dotless)}) {
      if (other != key && !other.empty()) entries_.push_back({other, term, marks_of(term)});
    }
  }

  void add_replacement(const std::string& phrase, const std::string& text) {
    count(phrase, phrase + '\t' + text);
    const auto [place, is_new] = places_.try_emplace(key_of(phrase), entries_.size());
    if (is_new) entries_.push_back({place->first, text, marks_of(phrase)});
    if (const std::string& earlier = entries_[place->second].text; earlier != text) {
      throw Error(ErrorCode::usage, "an earlier line replaces '{}' with '{}'; keep one of the two", phrase, earlier);
    }
  }

  std::shared_ptr<const Phrases> finish() && {
    if (entries_.empty()) return nullptr;
    return std::make_shared<const Phrases>(std::move(entries_), digest_);
  }

 private:
  static bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  }

  // FNV-1a. Output folders remember the digest, so it may never change.
  void count(const std::string& phrase, const std::string& line) {
    if (key_of(phrase).empty()) throw Error(ErrorCode::usage, "'{}' has no letter or digit to look for", phrase);
    if (++lines_ > kMaxListEntries) {
      throw Error(ErrorCode::limit_exceeded, "the list has more than {} entries", kMaxListEntries);
    }
    for (const unsigned char byte : line + '\n') digest_ = (digest_ ^ byte) * 0x100000001B3;
  }

  std::vector<Phrases::Entry> entries_;
  std::map<std::string, std::size_t> places_;  // of the replacements, by key
  std::size_t lines_ = 0;
  std::uint64_t digest_ = 0xCBF29CE484222325;
};

}  // namespace

std::shared_ptr<const Phrases> key_terms_of(std::span<const std::string> terms) {
  PhraseCollector list;
  for (const std::string& term : terms) list.add_term(tidy_phrase(term));
  return std::move(list).finish();
}

std::shared_ptr<const Phrases> replacements_of(std::span<const std::pair<std::string, std::string>> pairs) {
  PhraseCollector list;
  for (const auto& [phrase, text] : pairs) list.add_replacement(tidy_phrase(phrase), tidy_phrase(text));
  return std::move(list).finish();
}

std::shared_ptr<const Phrases> read_key_terms(const std::filesystem::path& file) {
  PhraseCollector list;
  visit_list_file(file, [&](std::string_view line) {
    if (const std::string term = term_of_line(line); !term.empty()) list.add_term(term);
  });
  return std::move(list).finish();
}

std::shared_ptr<const Phrases> read_replacements(const std::filesystem::path& file) {
  PhraseCollector list;
  visit_list_file(file, [&](std::string_view line) {
    const auto [phrase, text] = replacement_of_line(line);
    if (!phrase.empty() || !text.empty()) list.add_replacement(phrase, text);
  });
  return std::move(list).finish();
}

}  // namespace voxmill
