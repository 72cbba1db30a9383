#include "base/ascii.h"
#include "text/redaction/dialogue.h"

namespace voxmill {
namespace {

constexpr int kLongestPart = 14;  // in words, which may be letters
constexpr std::string_view kDomainEndings = "com org net edu gov uk co io ca au ie info biz";

// The end of "dot com", "gmail.com" or "dot co dot uk", if one starts here.
std::optional<int> domain_end(const Dialogue& d, int at) {
  const std::string& core = d[at].core;
  const bool is_written =
      core.find('.') != std::string::npos && is_among(core.substr(core.rfind('.') + 1), kDomainEndings);
  const bool is_known_host = d.is(at, "gmail hotmail yahoo outlook icloud aol") && d.is(at - 1, "at");
  const bool is_spoken = d.is(at, "dot") && d.is(at + 1, kDomainEndings);
  if (!is_written && !is_spoken && !is_known_host && core.find('@') == std::string::npos) return std::nullopt;
  int end = at + (is_spoken ? 2 : 1);
  while (d.is(end, "dot") && !d[end + 1].core.empty()) end += 2;
  return end;
}

bool ends_lead_in(const Dialogue& d, int at) {
  return d.is(at, "email e-mail address mail use send sent write reach contact file") ||
         (is_function_word(d[at].core) && !d[at].is_number && d.spelled_letters(at) == 0);
}

int local_part_start(const Dialogue& d, int sign) {
  int first = sign - (d.match(sign - 3, "all one word") ? 3 : d.match(sign - 2, "all lowercase") ? 2 : 0);

  while (first > 0 && first > sign - kLongestPart &&
         (!ends_lead_in(d, first - 1) || d.is(first - 2, "dot underscore") || d.is(first, "dot underscore"))) {
    // A model often ends a sentence where "dot" was said.
    if (d[first].starts_sentence && first < sign && !d.is(first, "dot") && d.spelled_letters(first - 1) == 0 &&
        !d.is_proper(first - 1))
      break;
    --first;
  }
  return first;
}

}  // namespace

void find_emails(Dialogue& d) {
  for (int at = 0, asked = -100; at < d.size(); ++at) {
    if (d.is(at, "email e-mail email's")) asked = at;
    const std::optional<int> end = domain_end(d, at);
    if (!end) continue;
    int sign = at;
    const auto is_sign = [&](int place) { return d.is(place, "at") || d[place].core.find('@') != std::string::npos; };
    while (sign > at - 6 && !is_sign(sign)) --sign;
    // Without an "at" it is a site, unless an address was asked for and the model ran the two together.
    if (!is_sign(sign) && at - asked > 25) continue;
    if (!is_sign(sign)) sign = at;
    const int first = local_part_start(d, sign);
    const bool is_site = d.is(sign, "at") && (first == sign || d.is(sign - 1, "look online website site portal"));
    if (!is_site || (first == sign && at - asked <= 25)) d.claim(first, *end, Entity::email_address);
    at = *end - 1;
  }
}

}  // namespace voxmill
