// Postcodes of letters and digits that no question announced, or that were heard in pieces.

#include <algorithm>

#include "text/redaction/dialogue.h"
#include "text/rules/numbers/units.h"

namespace voxmill {
namespace {

constexpr int kPostcodeCueReach = 14;  // in words, to either side

bool is_letters(const Dialogue& d, int at) {
  const Spoken& spoken = d[at];
  if (d.is(at, "a i")) return d.spelled_letters(at + 1) > 0 || d[at + 1].is_number;
  return d.spelled_letters(at) > 0 ||
         (spoken.is_all_capitals && spoken.core.size() <= 4 && !d.is(at, "ok am pm a.m p.m id gp pin ssn dob zip"));
}

bool has_cue_near(const Dialogue& d, int first, int end) {
  for (int at = first - kPostcodeCueReach; at < end + kPostcodeCueReach; ++at) {
    // "Postcode" is often misheard.
    if (is_in_address(d[at]) || (at < first && d[at].core.starts_with("post"))) return true;
  }
  return false;
}

}  // namespace

void find_postcodes(Dialogue& d) {
  for (int first = 0, end = 0; first < d.size(); first = std::max(end, first + 1)) {
    bool has_letters = false;
    int digits = 0;
    std::string key;
    for (end = first; d[end].is_number || d[end].digit.role == DigitWord::Role::number || is_letters(d, end); ++end) {
      if (end > first && d[end].starts_sentence && d.spelled_letters(end - 1) == 0) break;
      has_letters |= is_letters(d, end) && d[end].core.find_first_not_of("0123456789-.,:$") != std::string::npos &&
                     !d.is(end, "a i o");
      digits += d[end].digit.digits;
      if (d[end].mask && d[end].claim == Entity::location_zip) key = d[end].mask->key;
    }
    const bool is_dose = d[end].is_joined && d[end - 1].is_number && numbers::is_unit_name(d[end].core);
    if (has_letters && digits > 0 && !is_dose && has_cue_near(d, first, end))
      d.claim(first, end, Entity::location_zip, key);
  }
}

}  // namespace voxmill
