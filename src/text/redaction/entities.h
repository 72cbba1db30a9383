#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

namespace voxmill {

// What can be masked, under Deepgram's names.
enum class Entity {
  numerical_pii,  // a number that identifies, and is of no other kind
  credit_card,
  credit_card_expiration,
  cvv,
  password,  // a PIN too
  ssn,
  account_number,
  healthcare_number,
  passport_number,
  driver_license,
  phone_number,
  dob,
  location_zip,
  location_address,
  location,
  email_address,
  name,
};
inline constexpr int kEntities = static_cast<int>(Entity::name) + 1;

std::string_view name_of(Entity entity);

// What a user wants masked.
class Redaction {
 public:
  Redaction() = default;
  explicit Redaction(std::string_view kinds) { add(kinds); }

  // Takes "numbers", a group or an entity, or several with commas between, in any letter case. Throws `usage`.
  void add(std::string_view kinds);

  bool masks_numbers() const { return masks_numbers_; }
  bool masks(Entity entity) const { return entities_[static_cast<int>(entity)]; }
  bool masks_entities() const { return entities_.any(); }
  bool needs_classifier() const { return masks(Entity::name) || masks(Entity::location_address); }
  explicit operator bool() const { return masks_numbers_ || masks_entities(); }

  // The same for every way of asking for the same.
  std::vector<std::string> names() const;

  // For eval: the words stay, and only say that they would be masked.
  bool only_marks = false;

 private:
  void add_one(const std::string& kind);

  bool masks_numbers_ = false;
  std::bitset<kEntities> entities_;
};

}  // namespace voxmill
