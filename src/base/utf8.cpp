#include "base/utf8.h"

#include <bit>

namespace voxmill {

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xC2 || lead > 0xF4) return {};
  // The second byte's range shuts out overlong forms, surrogates and what lies beyond U+10FFFF.
  unsigned least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  unsigned most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  const std::size_t size = std::countl_one(lead);
  char32_t code = lead & (0x7FU >> size);
  for (std::size_t at = 1; at < size; ++at, least = 0x80, most = 0xBF) {
    const unsigned byte = at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
    if (byte < least || byte > most) return {.size = at};
    code = code << 6 | (byte & 0x3F);
  }
  return {code, size};
}

}  // namespace voxmill
