#include "models/writing_systems.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/utf8.h"
#include "models/languages.h"

namespace voxmill {
namespace {

struct Script {
  std::string_view common_letter;  // any vocabulary for the script has it
  std::string_view languages;
};

// The other languages are written in Latin letters, and Serbian in those too.
constexpr Script kScripts[] = {
    {"\u043E", "ba be bg kk mk mn ru sr tg tt uk"},  // Cyrillic
    {"\u03BF", "el"},                                // Greek
    {"\u0561", "hy"},                                // Armenian
    {"\u10D0", "ka"},                                // Georgian
    {"\u05D9", "he yi"},                             // Hebrew
    {"\u0627", "ar fa ps sd ur"},                    // Arabic
    {"\u1295", "am"},                                // Ethiopic
    {"\u0915", "hi mr ne sa"},                       // Devanagari
    {"\u0995", "as bn"},                             // Bengali
    {"\u0A15", "pa"},                                // Gurmukhi
    {"\u0A95", "gu"},                                // Gujarati
    {"\u0B95", "ta"},                                // Tamil
    {"\u0C15", "te"},                                // Telugu
    {"\u0C95", "kn"},                                // Kannada
    {"\u0D15", "ml"},                                // Malayalam
    {"\u0D9A", "si"},                                // Sinhala
    {"\u0E01", "th"},                                // Thai
    {"\u0E81", "lo"},                                // Lao
    {"\u0F40", "bo"},                                // Tibetan
    {"\u1000", "my"},                                // Myanmar
    {"\u1780", "km"},                                // Khmer
    {"\u4E00", "yue zh"},                            // Han
    {"\u306E", "ja"},                                // Hiragana
    {"\u30CE", "ja"},                                // Katakana
    {"\uC774", "ko"},                                // Hangul
};

constexpr Alphabets kLatin = 1;
constexpr Alphabets kCyrillic = 2;
constexpr Alphabets kGreek = 4;

struct Letters {
  char32_t first, last;
  Alphabets alphabet;
};

constexpr Letters kLetters[] = {{'A', 'Z', kLatin},     {'a', 'z', kLatin},       {0xC0, 0xD6, kLatin},
                                {0xD8, 0xF6, kLatin},   {0xF8, 0x24F, kLatin},    {0x1E00, 0x1EFF, kLatin},
                                {0x370, 0x3FF, kGreek}, {0x1F00, 0x1FFF, kGreek}, {0x400, 0x52F, kCyrillic}};

}  // namespace

Alphabets alphabets_in(std::string_view text) {
  Alphabets found = 0;
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    for (const Letters& letters : kLetters)
      found |= code >= letters.first && code <= letters.last ? letters.alphabet : 0;
    text.remove_prefix(size);
  }
  return found;
}

Alphabets alphabets_of(std::string_view language_code) {
  if (language_code.empty()) return kAllAlphabets;
  for (const Script& script : kScripts) {
    if (!is_among(language_code, script.languages)) continue;
    const Alphabets own = alphabets_in(script.common_letter);
    return own == 0 ? kAllAlphabets : own | (language_code == "sr" ? kLatin : 0);
  }
  return kLatin;
}

bool can_write(std::span<const std::string> pieces, std::string_view language_code) {
  const auto has = [&](std::string_view letter) {
    return std::ranges::any_of(pieces,
                               [&](const std::string& piece) { return piece.find(letter) != std::string::npos; });
  };
  bool is_latin = true;
  for (const Script& script : kScripts) {
    if (!is_among(language_code, script.languages)) continue;
    if (has(script.common_letter)) return true;
    is_latin = language_code == "sr";
  }
  return is_latin && (has("a") || has("A"));
}

}  // namespace voxmill
