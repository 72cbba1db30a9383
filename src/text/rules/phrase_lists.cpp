#include "text/rules/phrase_lists.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "text/rules/list_file.h"
#include "text/rules/phrase_matching.h"
#include "text/rules/word_parts.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

// With single spaces, and without the quotes and separators that a spreadsheet puts around a cell.
std::string tidy_phrase(std::string_view given) {
  const std::u32string characters = decode_utf8(given);
  if (encode_utf8(characters) != given) throw Error(ErrorCode::usage, "the text is not UTF-8; save it as UTF-8");
  std::u32string phrase;
  for (const char32_t character : characters) {
    const bool is_gap = is_space(character) || character < ' ' || (character >= 0x7F && character <= 0x9F);
    const bool is_invisible = character == U'\uFEFF' || character == U'\u200B';
    if (!is_invisible && (!is_gap || (!phrase.empty() && phrase.back() != ' '))) phrase += is_gap ? U' ' : character;
  }
  phrase.erase(phrase.find_last_not_of(U" ,;") + 1);
  if (phrase.size() > 1 && phrase.front() == '"' && phrase.find('"', 1) == phrase.size() - 1) {
    return tidy_phrase(encode_utf8(phrase.substr(1, phrase.size() - 2)));
  }
  if (phrase.size() > kMaxPhraseCharacters) {
    throw Error(ErrorCode::limit_exceeded, "'{}...' is over {} characters long; give each phrase by itself",
                encode_utf8(phrase.substr(0, 30)), kMaxPhraseCharacters);
  }
  return compose(encode_utf8(phrase));
}

// A model may write KeyBank as "Key Bank", and B12 as "B-12".
std::string with_parts_apart(std::string_view term) {
  const auto is_digit = [](char32_t character) { return character >= '0' && character <= '9'; };
  std::u32string apart;
  char32_t before = ' ';
  for (const char32_t character : decode_utf8(term)) {
    const bool starts_capital = to_small(character) != character && to_capital(before) != before;
    if (starts_capital || is_digit(character) != is_digit(before)) apart += ' ';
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
  void add_term(std::string_view given) {
    const std::string term = tidy_phrase(given);
    count(term, term);
    const std::string apart = with_parts_apart(term);
    const std::string key = key_of(apart);
    entries_.push_back({key, term, marks_of(term)});
    if (is_ascii(term)) return;
    // The search folds only ASCII's capitals, and a model may leave out a Latin letter's accent.
    const std::string bare = key_of(encode_utf8(fold(decode_utf8(apart), Accents::strip)));
    for (const std::string& other : {key_of(apart, Capitals::keep), capitalized(key), is_ascii(bare) ? bare : key}) {
      if (other != key && !other.empty() && key_byte(other[0]) == other[0])
        entries_.push_back({other, term, marks_of(term)});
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

// "Acme, Inc." and "1,3,5-triazine" are single terms.
bool has_several_columns(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t,;") + 1).substr(line.find_first_not_of(" \t"));
  if (line.starts_with('"') && line.find('"', 1) == line.size() - 1) return false;
  int commas = 0;
  for (std::size_t at = line.find(','); at != std::string_view::npos; at = line.find(',', at + 1)) {
    const bool is_in_number = at > 0 && line[at - 1] >= '0' && line[at - 1] <= '9' && line[at + 1] != ' ';
    commas += is_in_number ? 0 : line[at + 1] == ' ' ? 1 : 2;
  }
  return commas > 1 || line.find_first_of("\t;") != std::string_view::npos;
}

}  // namespace

std::shared_ptr<const Phrases> key_terms_of(std::span<const std::string> terms) {
  PhraseCollector list;
  for (const std::string& term : terms) list.add_term(term);
  return std::move(list).finish();
}

std::shared_ptr<const Phrases> read_key_terms(const std::filesystem::path& file) {
  PhraseCollector list;
  visit_list_file(file, [&](std::string_view line) {
    if (has_several_columns(line)) {
      throw Error(ErrorCode::usage, "the line has several columns; give one term a line, in quotes if it has commas");
    }
    if (!tidy_phrase(line).empty()) list.add_term(line);
  });
  return std::move(list).finish();
}

std::shared_ptr<const Phrases> read_replacements(const std::filesystem::path& file) {
  PhraseCollector list;
  visit_list_file(file, [&](std::string_view line) {
    const std::string_view divider = line.find("=>") != std::string_view::npos ? "=>" : "\t";
    const std::size_t at = line.find(divider);
    if (at == std::string_view::npos && tidy_phrase(line).empty()) return;
    const std::string_view text = at != std::string_view::npos ? line.substr(at + divider.size()) : "";
    const bool has_more = text.substr(0, text.find_last_not_of(" \t") + 1).find(divider) != std::string_view::npos;
    if (at == std::string_view::npos || has_more) {
      throw Error(ErrorCode::usage, "write 'PHRASE => REPLACEMENT', or the two with one tab between them");
    }
    list.add_replacement(tidy_phrase(line.substr(0, at)), tidy_phrase(text));
  });
  return std::move(list).finish();
}

}  // namespace voxmill
