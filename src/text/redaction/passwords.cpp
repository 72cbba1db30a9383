// Passwords that are words. Those that are digits are found with the other numbers.

#include "text/redaction/dialogue.h"

namespace voxmill {
namespace {

constexpr int kLongestPassword = 12;  // in words, which may be letters
constexpr std::string_view kPasswordPhrases[] = {"password|passphrase", "memorable|secret|security word"};

// "My password is blue monkey", but not "my password is not working".
void mask_password(Dialogue& d, int first) {
  if (first >= d.size() || is_function_word(d[first].core) ||
      d.is(first,
           "wrong expired expiring reset changed incorrect required invalid locked working sent case hold hang wait"))
    return;
  int end = first + 1;
  while (end < first + kLongestPassword && !d[end].starts_sentence &&
         (!is_function_word(d[end].core) || d[end].is_number))
    ++end;
  d.claim(first, end, Entity::password);
}

bool is_asked_for(const Dialogue& d, int at) {
  for (int before = at - 4; before < at; ++before) {
    if (d.is(before, "what what's confirm tell give have take and")) return true;
  }
  return d[at].starts_sentence || (d.is(at - 1, "your the") && d[at - 1].starts_sentence && !d[at + 1].is_joined);
}

}  // namespace

void find_passwords(Dialogue& d) {
  for (int at = 0; at < d.size(); ++at) {
    const std::optional<int> end = d.match(at, kPasswordPhrases);
    if (!end) continue;
    if (d.is(*end, "is was") && !d[*end].starts_sentence) {
      mask_password(d, *end + 1);
    } else if (const std::optional<int> reply = d.reply_after(*end - 1); reply && is_asked_for(d, at)) {
      mask_password(d, *reply);
    }
  }
}

}  // namespace voxmill
