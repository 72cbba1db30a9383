#include "text/redaction/entities.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/error.h"

namespace voxmill {
namespace {

struct EntityNames {
  std::string_view own;
  std::string_view groups;  // beside pii, which has them all
};

constexpr std::array<EntityNames, kEntities> kEntityNames{{
    {"numerical_pii", ""},
    {"credit_card", "pci"},
    {"credit_card_expiration", "pci"},
    {"cvv", "pci"},
    {"password", "pci pin"},
    {"ssn", ""},
    {"account_number", "bank_account routing_number"},
    {"healthcare_number", ""},
    {"passport_number", ""},
    {"driver_license", ""},
    {"phone_number", ""},
    {"dob", ""},
    {"location_zip", "location_address location"},
    {"location_address", "location"},
    {"location", ""},
    {"email_address", ""},
    {"name", ""},
}};

}  // namespace

std::string_view name_of(Entity entity) { return kEntityNames.at(static_cast<std::size_t>(entity)).own; }

void Redaction::add(std::string_view kinds) {
  for (std::size_t start = 0, end = 0; end != kinds.npos; start = end + 1) {
    end = kinds.find(',', start);
    add_one(ascii_lower_case(without_spaces_around(kinds.substr(start, end - start))));
  }
}

void Redaction::add_one(const std::string& kind) {
  bool is_known = kind == "numbers";
  masks_numbers_ |= is_known;
  std::vector<std::string_view> known;
  for (const auto& [own, groups] : kEntityNames) {
    const bool is_meant = kind == "pii" || kind == own || is_among(kind, groups);
    if (is_meant) entities_.set(known.size());
    is_known |= is_meant;
    known.push_back(own);
  }
  if (is_known) return;
  std::ranges::sort(known);
  throw Error(ErrorCode::usage, "voxmill cannot redact '{:.40}'; it knows pci, pii, numbers, pin, and {}", kind,
              fmt::join(known, ", "));
}

std::vector<std::string> Redaction::names() const {
  std::vector<std::string> names;
  if (masks_numbers_) names.emplace_back("numbers");
  for (int at = 0; at < kEntities; ++at) {
    if (entities_[at]) names.emplace_back(kEntityNames[at].own);
  }
  return names;
}

}  // namespace voxmill
