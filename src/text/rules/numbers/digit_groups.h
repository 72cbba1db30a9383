#pragma once

// Whether groups of digits are one number, by their shape alone.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace voxmill::numbers {

inline constexpr std::size_t kMostGroups = 8;

// How many groups at the front make a card's or a telephone's number; or, after a label, any code. At most 1 if none
// do.
std::size_t count_groups_of_one_number(std::span<const std::string_view> groups, bool has_label);

// The digits of "4-1-1-1" or "555-0142". Empty for a range, a date, and anything but digits and hyphens.
std::string without_hyphens(std::string_view text, bool has_label);

}  // namespace voxmill::numbers
