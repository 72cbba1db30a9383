#include "models/terms/term_trail.h"

#include <algorithm>
#include <utility>

namespace voxmill {
namespace {

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

// The scripts without spaces are among these, and so are curly quotes and other punctuation.
bool may_border_word(char lead) { return static_cast<unsigned char>(lead) >= 0xE0 || lead == '\xC2'; }

}  // namespace

TermTrail::TermTrail(const PhraseLists& terms) { pass_word_border(terms, true); }

bool TermTrail::owes_term() const { return std::ranges::any_of(open_, &Open::is_owed); }

int TermTrail::letters_of_owed_term() const {
  int letters = 0;
  for (const Open& term : open_) letters = std::max(letters, term.is_owed ? term.letters : 0);
  return letters;
}

bool TermTrail::is_in_term_since(int step) const {
  return std::ranges::any_of(open_, [&](const Open& term) { return term.letters > 0 && term.first_step <= step; });
}

bool TermTrail::has_own_terms_of(const TermTrail& other) const {
  return std::ranges::includes(own_terms_, other.own_terms_);
}

bool TermTrail::read(const PhraseLists& terms, std::string_view text, bool is_forced, int step) {
  const bool owed = owes_term();
  letters_paid_ = 0;
  for (const char raw : text) {
    const char byte = key_byte(raw);
    if (!continues_character(byte)) {
      const char before = std::exchange(last_lead_, byte);
      const bool is_border = byte == ' ' || may_border_word(byte) || may_border_word(before);
      if (is_border && before != ' ') pass_word_border(terms, byte == ' ');
    }
    if (byte != ' ') read_letter(byte, step);
  }
  if (owed && letters_paid_ == 0) return owes_term();
  if (!is_forced) return true;
  // Some vocabularies have a bare space as a token, and it may begin any term.
  for (Open& term : open_) term.is_owed = term.letters > 0 || text == " ";
  return owes_term();
}

bool TermTrail::read_end() {
  const bool owed = owes_term();
  letters_paid_ = 0;
  pass_word_border({}, true);
  open_.clear();
  return !owed || letters_paid_ > 0;
}

void TermTrail::pass_word_border(const PhraseLists& terms, bool is_space) {
  for (const Open& term : open_) {
    const Phrases::Entry* whole = term.prefix.whole();
    if (whole != nullptr && term.is_owed) letters_paid_ = std::max(letters_paid_, term.letters);
    if (whole != nullptr && !term.is_owed) own_terms_.insert(std::ranges::upper_bound(own_terms_, whole), whole);
  }
  for (Open& term : open_) {
    term.is_owed &= letters_paid_ == 0;
    if (is_space) term.prefix = term.prefix.then(' ');
  }
  std::erase_if(open_, [](const Open& term) { return !term.prefix; });
  for (const auto& list : terms) open_.push_back({list->start()});
}

void TermTrail::read_letter(char byte, int step) {
  for (std::size_t at = 0; at < open_.size(); ++at) {
    Open term = open_[at];
    if (term.letters == 0) term.first_step = step;
    if (!continues_character(byte)) term.letters += may_border_word(byte) ? 2 : 1;
    // The model may write as one word what the term has as two.
    const Phrases::Prefix joined = term.prefix.then(' ').then(byte);
    term.prefix = term.prefix.then(byte);
    open_[at] = term;
    term.prefix = joined;
    if (joined) open_.insert(open_.begin() + static_cast<std::ptrdiff_t>(++at), term);
  }
  std::erase_if(open_, [](const Open& term) { return !term.prefix; });
}

}  // namespace voxmill
