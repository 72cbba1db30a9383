#pragma once

// The English words for numbers and money, for every reader of them.

#include <cstdint>
#include <optional>
#include <string_view>

namespace voxmill::numbers {

enum class Kind {
  unit,   // 0 to 9
  teen,   // 10 to 19
  ten,    // 20, 30, ... 90
  scale,  // 100, 1,000, a million, ...
};

enum class Form { cardinal, ordinal, plural };  // forty, fortieth, forties

struct NumberWord {
  std::int64_t value = 0;
  Kind kind = Kind::unit;
  Form form = Form::cardinal;
};

inline constexpr std::int64_t kLargestScale = 1'000'000'000'000;

// Takes one word in lower case, without hyphens. "Oh" and "double" are numbers only beside others, so they are not
// here.
std::optional<NumberWord> number_word(std::string_view word);

// Empty if no single word names the value.
std::string_view name_of(std::int64_t value, Form form);

// What follows the digits: the "nd" of 22nd, or the "s" of 40s.
std::string_view suffix_of(std::int64_t value, Form form);

struct Currency {
  std::string_view symbol, one, many, hundredth, hundredths;
};

inline constexpr Currency kCurrencies[] = {{"$", "dollar", "dollars", "cent", "cents"},
                                           {"€", "euro", "euros", "cent", "cents"},
                                           {"£", "pound", "pounds", "penny", "pence"}};

}  // namespace voxmill::numbers
