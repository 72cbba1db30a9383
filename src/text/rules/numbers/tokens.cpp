#include "text/rules/numbers/tokens.h"

#include "base/ascii.h"
#include "text/rules/numbers/units.h"
#include "text/rules/word_parts.h"

namespace voxmill::numbers {
namespace {

constexpr double kPauseSeconds = 1;
constexpr double kStopSeconds = 3;
constexpr std::string_view kUnreadable = "_";

// Not Unicode's folding, which would make 52 of 5².
bool has_digit_at(std::string_view text, std::size_t at) { return at < text.size() && is_digits(text.substr(at, 1)); }

// The bytes of a leading "$1,500.25", "10:30", "5-10" or ".5".
std::size_t figure_size(std::string_view text) {
  std::size_t at = 0;
  for (const Currency& currency : kCurrencies) {
    if (text.starts_with(currency.symbol)) at = currency.symbol.size();
  }
  if (text.substr(at).starts_with('.')) ++at;
  if (!has_digit_at(text, at)) return 0;
  constexpr std::string_view kInnerMarks = ".,:/-";
  while (has_digit_at(text, at) || (has_digit_at(text, at + 1) && kInnerMarks.find(text[at]) != kInnerMarks.npos)) ++at;
  return at;
}

void append_token(std::string_view joint, std::string_view written, std::vector<Token>& tokens) {
  Token token{.text = ascii_lower_case(written), .written = written, .joint = joint, .gap = Gap::within_word};
  token.name = number_word(token.text);
  tokens.push_back(std::move(token));
}

// Only a word that begins with a number or a unit is taken apart, so "COVID-19" and "B12" are never read.
void append_core(std::string_view core, std::vector<Token>& tokens) {
  const std::string head = ascii_lower_case(core.substr(0, core.find_first_of("-/")));
  if (figure_size(core) == 0 && !number_word(head) && !is_unit_name(head)) return append_token({}, core, tokens);
  for (std::string_view joint;;) {
    const std::size_t figure = figure_size(core);
    const std::size_t end = std::min(core.find_first_of("-/", figure), core.size());
    const std::string tail = ascii_lower_case(core.substr(figure, end - figure));
    if (figure > 0 && (is_unit_name(tail) || is_among(tail, "am pm a.m p.m"))) {
      append_token(joint, core.substr(0, figure), tokens);
      append_token({}, core.substr(figure, end - figure), tokens);
    } else {
      append_token(joint, core.substr(0, end), tokens);
    }
    if (end == core.size()) return;
    joint = core.substr(end, 1);
    core.remove_prefix(end + 1);
  }
}

Gap gap_between(const Word& before, std::string_view closing, std::string_view opening, const Word& word) {
  const double silence = word.start - before.end;
  if (!opening.empty() || word.line_breaks > 0 || silence > kStopSeconds) return Gap::stop;
  if (!closing.empty()) return closing == "," ? Gap::comma : Gap::stop;
  return silence > kPauseSeconds ? Gap::pause : Gap::space;
}

// In equal parts, which all begin before the next word does.
void share_time(const Word& word, double next_start, std::span<Token> tokens) {
  const double each = std::max(0.0, std::min(word.end, next_start) - word.start) / static_cast<double>(tokens.size());
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    tokens[at].start = word.start + each * static_cast<double>(at);
    tokens[at].end = at + 1 == tokens.size() ? word.end : word.start + each * static_cast<double>(at + 1);
  }
}

}  // namespace

std::vector<Token> tokens_of(std::span<const Word> words) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const Word& word = words[at];
    const WordParts parts = parts_of(word.text);
    const std::size_t first = tokens.size();
    // "...5" is not 0.5.
    if (word.is_verbatim || parts.core.empty() || (parts.opening.ends_with('.') && parts.core[0] == '.')) {
      tokens.push_back({.text = std::string(kUnreadable), .written = parts.core});
    } else {
      append_core(parts.core, tokens);
    }
    const std::span<Token> own = std::span(tokens).subspan(first);
    for (Token& token : own) token.word = at;
    own.front().opening = parts.opening;
    own.back().closing = parts.closing;
    own.front().gap = at == 0 ? Gap::stop : gap_between(words[at - 1], tokens[first - 1].closing, parts.opening, word);
    share_time(word, at + 1 < words.size() ? words[at + 1].start : word.end, own);
  }
  return tokens;
}

const Token* Place::operator->() const {
  static const Token beyond;
  return at_ < tokens_.size() ? &tokens_[at_] : &beyond;
}

std::string_view Place::ahead(std::size_t count) const {
  for (std::size_t step = 0; step <= count; ++step) {
    if ((*this + step)->gap > Gap::pause) return {};
  }
  return (*this + count)->text;
}

std::string_view Place::behind(std::size_t count) const {
  for (std::size_t step = 0; step < count; ++step) {
    if ((*this - step)->gap > Gap::pause) return {};
  }
  return (*this - count)->text;
}

}  // namespace voxmill::numbers
