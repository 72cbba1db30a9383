#pragma once

// The phrases that say what a number is, such as "date of birth", whoever speaks them.

#include <optional>
#include <vector>

#include "text/redaction/dialogue.h"

namespace voxmill {

struct Topic {
  std::optional<Entity> entity;  // none for an amount, a time or a measure
  int digits = 0;                // that make a whole one
  bool is_weak = false;          // as "card" alone is: only a longer number is taken for one
  bool is_vague = false;         // it announces digits, but not what they are
  int end = 0;                   // of the phrase
};

// In order.
std::vector<Topic> topics_in(const Dialogue& dialogue);

}  // namespace voxmill
