#include "text/rules/list_lines.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "text/csv.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

std::string_view without_ends(std::string_view text, std::string_view before, std::string_view after) {
  text = text.substr(0, text.find_last_not_of(after) + 1);
  return text.substr(std::min(text.find_first_not_of(before), text.size()));
}

// What a cell in quotes holds, where a quote is written twice.
std::optional<std::string> quoted_cell(std::string_view text) {
  text = without_ends(text, " \t", " \t");
  if (text.size() < 2 || text.front() != '"' || text.back() != '"') return std::nullopt;
  std::string cell;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '"' && (++at + 1 == text.size() || text[at] != '"')) return std::nullopt;
    cell += text[at];
  }
  return cell;
}

std::string_view without_bullet(std::string_view line) {
  const std::size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
  for (const std::string_view bullet : {"- ", "* ", "• ", "•\t", "– "}) {
    if (line.starts_with(bullet)) return line.substr(bullet.size());
  }
  const bool is_numbered = digits > 0 && (line.substr(digits, 2) == ". " || line.substr(digits, 2) == ") ");
  return is_numbered ? line.substr(digits + 2) : line;
}

// "Acme, Inc." and "1,3,5-triazine" are single terms.
bool has_several_columns(std::string_view line) {
  for (std::size_t at = line.find(','); at != std::string_view::npos; at = line.find(',', at + 1)) {
    const std::string_view rest = line.substr(at + 1);
    const bool is_in_number =
        at > 0 && is_decimal_digit(static_cast<unsigned char>(line[at - 1])) && !rest.starts_with(' ');
    const std::string_view next = without_ends(rest, " ", ".");
    if (!is_in_number && next != "Inc" && next != "LLC" && next != "Ltd" && next != "Jr" && next != "Sr") return true;
  }
  return line.find_first_of("\t;") != std::string_view::npos || line.find("=>") != std::string_view::npos;
}

std::string tidy_cell(const std::string& cell) {
  const std::u32string characters = decode_utf8(cell);
  if (encode_utf8(characters) != cell) throw Error(ErrorCode::usage, "the text is not UTF-8; save it as UTF-8");
  std::u32string phrase;
  for (const char32_t character : characters) {
    if (is_space(character)) {
      if (!phrase.empty() && phrase.back() != ' ') phrase += ' ';
    } else if (character < ' ' || (character >= 0x7F && character <= 0x9F)) {
      throw Error(ErrorCode::usage, "the text has the control character U+{:04X}; remove it",
                  static_cast<int>(character));
    } else if (character != U'\uFEFF' && character != U'\u200B') {
      phrase += character;
    }
  }
  if (phrase.ends_with(' ')) phrase.pop_back();
  if (phrase.size() > kMaxPhraseCharacters) {
    throw Error(ErrorCode::limit_exceeded, "'{}...' is over {} characters long; give each phrase by itself",
                encode_utf8(phrase.substr(0, 30)), kMaxPhraseCharacters);
  }
  return compose(encode_utf8(phrase));
}

}  // namespace

std::string tidy_phrase(std::string_view given) { return tidy_cell(quoted_cell(given).value_or(std::string(given))); }

std::string term_of_line(std::string_view line) {
  line = without_bullet(without_ends(line, " \t", " \t,;"));
  if (!quoted_cell(line) && has_several_columns(line)) {
    throw Error(
        ErrorCode::usage,
        "this looks like several terms or columns; give each term by itself, within double quotes if it has a comma");
  }
  return tidy_phrase(line);
}

std::optional<Replacement> replacement_of_line(std::string_view line, const ReplacementColumns& columns) {
  constexpr std::string_view kArrow = "=>";
  if (line.find(kArrow) == line.npos) {
    std::vector<std::string> cells =
        parse_csv_record(without_bullet(without_ends(line, " ", "")), columns.separator).cells;
    if (cells.size() > columns.count && cells[0].empty()) std::erase(cells, "");
    if (cells.size() > columns.count || cells.size() <= std::max(columns.phrase, columns.text) ||
        cells[columns.text].empty())
      return std::nullopt;
    return Replacement{tidy_cell(cells[columns.phrase]), tidy_cell(cells[columns.text])};
  }
  for (const char separator : {',', ';'}) {
    const std::vector<std::string> cells = parse_csv_record(line, separator).cells;
    if (cells.size() == 3 && cells[1] == kArrow) return Replacement{tidy_cell(cells[0]), tidy_cell(cells[2])};
  }
  // One comma may be part of the text.
  if (line.ends_with(",,") || line.ends_with(";;")) line = without_ends(line, "", ",;");
  // The whole line may be one cell.
  const std::optional<std::string> cell = quoted_cell(line);
  line = without_bullet(without_ends(cell ? std::string_view(*cell) : line, " ", ""));
  const std::size_t at = line.find(kArrow);
  const std::string_view text = without_ends(line.substr(at + kArrow.size()), "", " \t");
  if (text.find(kArrow) != text.npos) return std::nullopt;
  if (without_ends(text, " ", "").find(" # ") != text.npos && !quoted_cell(text)) {
    throw Error(ErrorCode::usage,
                "give a comment a line of its own, or put a replacement that holds # in double quotes");
  }
  // An arrow may be typed longer.
  return Replacement{tidy_phrase(without_ends(line.substr(0, at), "", "=")), tidy_phrase(text)};
}

}  // namespace voxmill
