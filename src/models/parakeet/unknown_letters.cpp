#include "models/parakeet/unknown_letters.h"

#include <algorithm>
#include <string_view>

#include "base/utf8.h"
#include "models/writing_systems.h"

namespace voxmill::parakeet {
namespace {

std::string_view first_letter(std::string_view piece) {
  return piece.substr(0, piece.empty() ? 0 : first_character(piece).size);
}

std::string_view last_letter(std::string_view piece) {
  while (first_letter(piece).size() < piece.size()) piece.remove_prefix(first_letter(piece).size());
  return piece;
}

bool is_in(std::string_view letter, std::string_view letters) {
  return !letter.empty() && letters.find(letter) != std::string_view::npos;
}

struct Neighbours {
  std::string_view before, after;

  bool starts_word() const { return alphabets_in(before) == 0; }
  bool ends_word() const { return alphabets_in(after) == 0; }
  bool are_in(std::string_view language) const {
    return (alphabets_in(before) | alphabets_in(after)) == alphabets_of(language);
  }
};

Neighbours neighbours_of(std::span<const std::string> pieces, std::size_t at) {
  return {at > 0 ? last_letter(pieces[at - 1]) : "", at + 1 < pieces.size() ? first_letter(pieces[at + 1]) : ""};
}

// Where the quotation that starts at `at` is closed, or zero if nothing in its sentence could close one.
std::size_t closing_quote(std::span<const std::string> pieces, std::size_t at) {
  while (++at < pieces.size() && pieces[at].find_first_of(".?!") == std::string::npos) {
    if (pieces[at].empty() && neighbours_of(pieces, at).ends_word()) return at;
  }
  return at + 1 < pieces.size() && pieces[at + 1].empty() ? at + 1 : 0;
}

std::string_view letter_between(const Neighbours& near) {
  if (near.are_in("el") && !near.starts_word()) {
    if (near.ends_word()) return is_in(near.before, "αάεέηήιίϊοόυύωώ") ? "ς" : "";
    if (near.before == "ο") return "ϋ";
    if (is_in(near.before, "αε")) return "ΐ";
  }
  if (near.are_in("ru")) return near.starts_word() && is_in(near.after, "ое") ? "Й" : "ё";
  return near.starts_word() || near.ends_word() ? "" : "\uFFFD";
}

}  // namespace

void fill_in_unknown_letters(std::span<std::string> pieces) {
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    // The model also writes the other sigma, as a word of its own.
    if (pieces[at] == "\u2581σ" && neighbours_of(pieces, at).ends_word() &&
        letter_between(neighbours_of(pieces, at)) == "ς" && !is_in(neighbours_of(pieces, at).after, "'")) {
      pieces[at].clear();
    }
    if (!pieces[at].empty()) continue;
    const Neighbours near = neighbours_of(pieces, at);
    const bool may_open_quote = near.are_in("ru") && near.starts_word();
    if (const std::size_t closing = may_open_quote ? closing_quote(pieces, at) : 0) {
      pieces[at] = "«";
      pieces[closing] = "»";
    } else {
      pieces[at] = letter_between(near);
    }
  }
}

}  // namespace voxmill::parakeet
