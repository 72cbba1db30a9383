#pragma once

// Words as the readers of numbers see them: "500mg" and "twenty-five" are two tokens each.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ascii.h"
#include "text/rules/numbers/lexicon.h"
#include "transcript/transcript.h"

namespace voxmill::numbers {

// What lies between two tokens, from the closest bond to none.
enum class Gap { within_word, space, pause, comma, stop };

struct Token {
  std::string text;                   // in lower case
  std::string_view written;           // as the model wrote it
  std::string_view opening, closing;  // marks of its word, if it is at that end
  std::string_view joint;             // the hyphen or slash before it in its word
  std::optional<NumberWord> name;
  Gap gap = Gap::stop;  // before it
  std::size_t word = 0;
  double start = 0;
  double end = 0;
};

// The tokens point into `words`.
std::vector<Token> tokens_of(std::span<const Word> words);

// A position among tokens. Beyond either end lie empty tokens, each after a stop.
class Place {
 public:
  Place(std::span<const Token> tokens, std::size_t at) : tokens_(tokens), at_(at) {}

  const Token* operator->() const;
  Place operator+(std::size_t count) const { return {tokens_, at_ + count}; }
  Place operator-(std::size_t count) const { return {tokens_, at_ - count}; }

  // Whether this token follows the one before without a mark or a pause.
  bool is_close() const { return (*this)->gap <= Gap::space; }

  // This token's text, or that of a later one. Empty if a mark comes between it and the token before this one.
  std::string_view ahead(std::size_t count = 0) const;

  // An earlier token's text. Empty if a mark comes between it and this one.
  std::string_view behind(std::size_t count = 1) const;

 private:
  std::span<const Token> tokens_;
  std::size_t at_;
};

inline bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

inline bool has_capital(Place place) {
  return !place->written.empty() && place->written[0] >= 'A' && place->written[0] <= 'Z';
}

}  // namespace voxmill::numbers
