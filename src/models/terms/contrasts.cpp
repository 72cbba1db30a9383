#include "models/terms/contrasts.h"

#include <algorithm>
#include <string>
#include <vector>

#include "transcript/phrases.h"

namespace voxmill {
namespace {

using Parts = std::vector<std::string_view>;

std::string letters_of(std::string_view word) {
  std::string letters;
  for (const char byte : word) letters += key_byte(byte);
  std::erase(letters, ' ');
  return letters;
}

// Whether they are the same but for one of the parts each, at one place.
bool differ_by(const Parts& parts, std::string_view first, std::string_view second, bool only_at_start) {
  constexpr std::size_t kLeastShared = 3;
  for (const std::string_view one : parts) {
    for (std::size_t at = first.find(one); at != first.npos && (at == 0 || !only_at_start);
         at = first.find(one, at + 1)) {
      const auto gives_second = [&](std::string_view other) {
        return other != one && std::string(first).replace(at, one.size(), other) == second;
      };
      if (first.size() - one.size() >= kLeastShared && std::ranges::any_of(parts, gives_second)) return true;
    }
  }
  return false;
}

}  // namespace

bool are_in_contrast(std::string_view first, std::string_view second) {
  static const Parts kPrefixes[] = {
      {"", "a", "an", "ab", "anti", "contra", "de", "dis", "dys", "il", "im", "in", "ir", "mal", "non", "un"},
      {"ab", "ad"},
      {"af", "ef"},
      {"a", "de", "pro", "re"},
      {"in", "im", "ex", "e", "de"},
      {"pre", "post", "peri", "ante", "antero", "retro"},
      {"uni", "bi", "tri", "ipsi", "contra", "mono", "di"},
      {"sub", "supra", "super", "infra"},
      {"sup", "inf", "ant", "post", "int", "ext"},
  };
  static const Parts kAnywhere[] = {
      {"hypo", "hyper", "hyp", "normo", "eu"},
      {"inter", "intra", "extra"},
      {"micro", "macro", "normo"},
      {"milli", "micro"},
      {"brady", "tachy"},
      {"endo", "exo", "ecto"},
      {"homo", "hetero"},
      {"poly", "olig", "oligo"},
      {"ectomy", "otomy", "ostomy", "oscopy"},
      {"phagia", "phasia", "plasia", "phonia"},
      {"itis", "osis"},
      {"emia", "uria"},
      {"kal", "calc", "natr"},
      {"ureter", "urethr"},
      {"systol", "diastol"},
  };
  const std::string a = letters_of(first);
  const std::string b = letters_of(second);
  return std::ranges::any_of(kPrefixes, [&](const Parts& parts) { return differ_by(parts, a, b, true); }) ||
         std::ranges::any_of(kAnywhere, [&](const Parts& parts) { return differ_by(parts, a, b, false); });
}

}  // namespace voxmill
