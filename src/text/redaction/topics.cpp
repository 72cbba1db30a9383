#include "text/redaction/topics.h"

#include <algorithm>
#include <unordered_map>

namespace voxmill {
namespace {

using enum Entity;

struct Phrasing {
  Topic topic;
  std::vector<std::string_view> patterns;  // the first word of each is not optional
};

const std::vector<Phrasing>& phrasings() {
  static const std::vector<Phrasing> kAll{
      {{credit_card, 16},
       {"card|card's|visa|mastercard|amex number|numbers|details|digits|no", "long number",
        "number|numbers|digits on|of|from|across the|your|my|that front? of? the|your? credit|debit|new? card",
        "sixteen|16|fifteen|15 digit|digits", "sixteen-digit|16-digit"}},
      {{credit_card, 4}, {"card|visa|mastercard|amex|one that|which? ending|ends"}},
      {{credit_card, 16, true}, {"card|visa|mastercard|amex"}},
      {{credit_card_expiration, 3},
       {"expiry|expiries|expiration|expires|expire|expiring|exp", "valid|good until|through|thru|till|to|from",
        "runs|run out when? in|on", "it|card run|runs out", "end date"}},
      {{cvv, 3},
       {"cvv|cvc|cv2|cvv2|csc|cvb|c.v.v|c.v.c", "c v v|c", "cv v|c|code",
        "security|verification code|number|digits|value", "digits|numbers|code|number on|from|at the back|reverse",
        "three|3 digit code|number", "three|3 digits", "last three|3"}},
      {{password, 4}, {"pin|passcode|p.i.n", "pass|access|one-time code", "password is|was"}},
      {{ssn, 9},
       {"ssn|s.s.n", "social security|insurance", "national insurance|id|identity", "your|my|his|her social",
        "tax|taxpayer id|number"}},
      {{account_number, 8},
       {"account|member|membership|customer|policy|routing|client|loan|subscriber number|numbers|id|no|reference",
        "iban"}},
      {{account_number, 6}, {"sort code"}},
      {{account_number, 4}, {"account that|which? ending|ends"}},
      {{account_number, 8, true}, {"account"}},
      {{healthcare_number, 9},
       {"nhs|medicare|medicaid|insurance|patient|hospital|record|health card? number|id", "mrn"}},
      {{passport_number, 8}, {"passport"}},
      {{driver_license, 8}, {"driver's|drivers|driving license|licence", "license|licence number"}},
      {{phone_number, 10},
       {"phone|telephone|mobile|cell|cellphone|contact|callback|landline|fax|home|work|best|daytime number|numbers",
        "call|ring|reach|text|phone me|you|us|him|her back? on|at",
        "number to|for|we|i|where can|should? call|reach|ring|text|contact", "area code",
        "how|where can|do|should|may we|i reach|contact|call"}},
      {{phone_number, 10, true}, {"phone|telephone|mobile|cell|landline", "my|your|his|her new? number"}},
      {{dob, 4}, {"date|day|year|month of birth", "dob|d.o.b|birthday|birthdate|born", "birth date|year", "d|d's o b"}},
      {{location_zip, 5}, {"zip|zipcode|postcode", "post|postal code"}},
      {{location_address, 1}, {"house|flat|apartment|door|building number", "apartment|apt|suite", "p.o|po box"}},
      {{numerical_pii, 6},
       {"reference|order|confirmation|case|claim|ticket|tracking|booking|serial|id|identification number|code"}},
      {{numerical_pii, 6, false, true}, {"digit is"}},
      {{},
       {"amount|balance|price|cost|costs|total|fee|owe|owed|charge|charged|refund|premium|deposit|payment|bill|pay|"
        "paid",
        "how much|many|often|long|old",
        "time|appointment|hours|slot|open|opens|close|closes|book|booked|schedule|scheduled",
        "dose|dosage|take|taking|temperature|pressure|weight|weigh|pulse|scale|age|aged|rate|level|reading|count"}},
  };
  return kAll;
}

using Index = std::unordered_multimap<std::string_view, std::pair<const Topic*, std::string_view>>;

// By the words that they may start with.
Index indexed_patterns() {
  Index index;
  for (const Phrasing& phrasing : phrasings()) {
    for (const std::string_view pattern : phrasing.patterns) {
      for (std::string_view choices = pattern.substr(0, pattern.find(' ')); !choices.empty();)
        index.emplace(take_until(choices, '|'), std::pair(&phrasing.topic, pattern));
    }
  }
  return index;
}

}  // namespace

std::vector<Topic> topics_in(const Dialogue& dialogue) {
  static const Index kIndex = indexed_patterns();
  std::vector<Topic> topics;
  for (int at = 0, last_four = -100; at < dialogue.size(); ++at) {
    if (dialogue.match(at, "last|final four|4")) last_four = at;
    Topic best;
    for (auto [entry, end] = kIndex.equal_range(dialogue[at].core); entry != end; ++entry) {
      const int reach = dialogue.match(at, entry->second.second).value_or(0);
      if (reach <= best.end) continue;
      best = *entry->second.first;
      best.end = reach;
    }
    const bool is_other_sense = dialogue.match(at, "born with") || dialogue.match(at, "take your time") ||
                                dialogue.match(at - 2, "take your time") ||
                                dialogue.match(at - 1, "policy|offer|warranty|contract|prescription|plan expires");
    if (best.end == 0 || is_other_sense) continue;
    if (at - last_four < 8) best = {.entity = best.entity, .digits = 4, .end = best.end};
    at = topics.emplace_back(best).end - 1;
  }
  return topics;
}

}  // namespace voxmill
