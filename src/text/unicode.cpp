#include "text/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace voxmill {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

utf8proc_category_t category_of(char32_t character) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(character));
}

std::string transform(std::u32string_view text, int options) {
  const std::string valid = encode_utf8(text);
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(bytes_of(valid), std::ssize(valid), &bytes, static_cast<utf8proc_option_t>(options));
  if (size < 0) throw std::bad_alloc();
  std::string result(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size));
  std::free(bytes);
  return result;
}

}  // namespace

std::u32string decode_utf8(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(bytes_of(text), std::ssize(text), &character);
    characters += size > 0 ? static_cast<char32_t>(character) : U'\ufffd';
    text.remove_prefix(size > 0 ? static_cast<std::size_t>(size) : 1);
  }
  return characters;
}

std::string encode_utf8(std::u32string_view text) {
  std::string result;
  for (const char32_t character : text) {
    utf8proc_uint8_t bytes[4];
    result.append(bytes, bytes + utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes));
  }
  return result;
}

std::string compose(std::string_view text) { return transform(decode_utf8(text), UTF8PROC_STABLE | UTF8PROC_COMPOSE); }

std::u32string fold(std::u32string_view text, Accents accents) {
  constexpr int kFolding = UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
  return decode_utf8(transform(text, kFolding | (accents == Accents::strip ? UTF8PROC_STRIPMARK : 0)));
}

bool is_word_character(char32_t character) {
  const utf8proc_category_t category = category_of(character);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

bool is_space(char32_t character) {
  const utf8proc_category_t category = category_of(character);
  return (character >= '\t' && character <= '\r') ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

bool is_decimal_digit(char32_t character) { return category_of(character) == UTF8PROC_CATEGORY_ND; }

char32_t to_capital(char32_t character) { return utf8proc_totitle(static_cast<utf8proc_int32_t>(character)); }
char32_t to_small(char32_t character) { return utf8proc_tolower(static_cast<utf8proc_int32_t>(character)); }

bool has_capital(std::u32string_view text) {
  return std::ranges::any_of(text, [](char32_t character) { return to_small(character) != character; });
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for (const char32_t character : decode_utf8(text)) {
    width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(character));
  }
  return width;
}

}  // namespace voxmill
