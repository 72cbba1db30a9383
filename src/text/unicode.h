#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace voxmill {

// Bytes that are not UTF-8 become U+FFFD.
std::u32string decode_utf8(std::string_view text);
std::string encode_utf8(std::u32string_view text);
inline bool is_utf8(std::string_view text) { return encode_utf8(decode_utf8(text)) == text; }

// NFC: one spelling of each accented letter.
std::string compose(std::string_view text);

enum class Accents { keep, strip };

// NFKC with case folded and invisible characters dropped.
std::u32string fold(std::u32string_view text, Accents accents);

// A letter, a digit or a mark on one.
bool is_word_character(char32_t character);
bool is_space(char32_t character);

// In any script.
bool is_decimal_digit(char32_t character);

char32_t to_capital(char32_t character);
char32_t to_small(char32_t character);
bool has_capital(std::u32string_view text);

// The columns that `text` takes on a terminal.
std::size_t display_width(std::string_view text);

}  // namespace voxmill
