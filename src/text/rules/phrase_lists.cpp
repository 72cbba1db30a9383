#include "text/rules/phrase_lists.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "text/csv.h"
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

constexpr std::string_view kTermHeadings =
    "term key keyterm keyword hotword word phrase name drug medication medicine product brand list of vocabulary "
    "glossary custom text value entry entries begriff begriffe terme termino";
constexpr std::string_view kPhraseHeadings =
    "wrong incorrect bad from find search for old before original source input phrase word term text heard misheard as "
    "spoken said transcribed recognized recognised error mistake typo misspelling misspelled pattern match replace "
    "current actual asr model output what the abbreviation key spelling falsch von suchen alt faux incorrecto buscar";
constexpr std::string_view kReplacementHeadings =
    "right correct corrected correction good to replace replacement with by new after target output phrase word term "
    "text written write should be fix fixed preferred expected desired substitute substitution spelling expansion "
    "value what meant result richtig nach ersetzen ersatz durch neu korrektur correcto reemplazar";

bool has_arrow(std::string_view line) { return line.find("=>") != line.npos; }

// The one that divides the most lines. Commas and semicolons are text in a list with arrows.
char separator_of(const std::vector<ListLine>& lines) {
  constexpr std::string_view kSeparators = "\t;,";
  if (std::ranges::any_of(lines, has_arrow, &ListLine::text)) return '\t';
  return *std::ranges::max_element(kSeparators, {}, [&](char separator) {
    return std::ranges::count_if(
        lines, [&](const ListLine& line) { return parse_csv_record(line.text, separator).cells.size() > 1; });
  });
}

bool heads_phrases(std::string_view cell) {
  return is_made_of(cell, kPhraseHeadings) && !is_made_of(cell, "for as the");
}

bool may_be_heading(const Replacement& pair, std::string_view line) {
  const bool is_first = heads_phrases(pair.first);
  const bool is_second = is_made_of(pair.second, kReplacementHeadings);
  return has_arrow(line) ? is_first && is_second : is_first || is_second;
}

// Takes away a table's row of headings, and any title above it.
ReplacementColumns take_columns(std::vector<ListLine>& lines) {
  const char separator = separator_of(lines);
  const auto first_row = std::ranges::find_if(lines, [&](const ListLine& line) {
    return has_arrow(line.text) || parse_csv_record(line.text, separator).cells.size() > 1;
  });
  if (first_row == lines.end() || has_arrow(first_row->text)) return {separator};
  const std::vector<std::string> cells = parse_csv_record(first_row->text, separator).cells;
  // "Term" may head either column, so a heading that cannot goes first.
  for (const bool is_strict : {true, false}) {
    const auto phrase = std::ranges::find_if(cells, [&](const std::string& cell) {
      return heads_phrases(cell) && !(is_strict && is_made_of(cell, kReplacementHeadings));
    });
    const auto text = std::ranges::find_if(cells, [&](const std::string& cell) {
      return &cell != std::to_address(phrase) && is_made_of(cell, kReplacementHeadings);
    });
    if (phrase == cells.end() || text == cells.end()) continue;
    lines.erase(lines.begin(), first_row + 1);
    return {separator, static_cast<std::size_t>(phrase - cells.begin()), static_cast<std::size_t>(text - cells.begin()),
            cells.size()};
  }
  return {separator};
}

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

std::shared_ptr<const Phrases> read_key_terms(const std::filesystem::path& path) {
  ListFile file(path);
  if (!file.lines.empty() && is_made_of(file.lines[0].text, kTermHeadings)) file.lines.erase(file.lines.begin());
  PhraseCollector list;
  file.visit([&](std::string_view line) {
    if (const std::string term = term_of_line(line); !term.empty()) list.add_term(term);
  });
  return std::move(list).finish();
}

std::shared_ptr<const Phrases> read_replacements(const std::filesystem::path& path) {
  ListFile file(path);
  const ReplacementColumns columns = take_columns(file.lines);
  PhraseCollector list;
  bool is_first = true;
  file.visit([&](std::string_view line) {
    const std::optional<Replacement> pair = replacement_of_line(line, columns);
    if (!pair && tidy_phrase(line).empty()) return;
    if (!pair) {
      throw Error(ErrorCode::usage,
                  "write 'PHRASE => REPLACEMENT', or fill two cells; to remove a phrase, write 'PHRASE =>'");
    }
    if (std::exchange(is_first, false) && may_be_heading(*pair, line)) {
      throw Error(ErrorCode::usage, "this may be a heading; start it with # if it is, or else move it below a rule");
    }
    list.add_replacement(pair->first, pair->second);
  });
  return std::move(list).finish();
}

}  // namespace voxmill
