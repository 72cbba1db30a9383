#include "text/rules/numbers/digit_groups.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "text/rules/numbers/tokens.h"

namespace voxmill::numbers {
namespace {

using Groups = std::span<const std::string_view>;

// The sizes of the groups in the numbers of cards, telephones and social security.
constexpr std::string_view kShapes[] = {"4444", "88", "465", "1334", "334", "37", "324"};

bool looks_like_year(std::string_view group) {
  return group.size() == 4 && (group.starts_with("19") || group.starts_with("20"));
}

// Years, round figures, rising doses and neighbouring rooms are lists, whatever their shape.
bool looks_like_list(Groups groups) {
  const auto is_round = [](std::string_view group) { return group[0] != '0' && group.ends_with('0'); };
  if (std::ranges::all_of(groups, looks_like_year) || std::ranges::all_of(groups, is_round)) return true;
  const auto breaks_off = [&](std::string_view low, std::string_view high) {
    if (low.size() < 2 || low[0] == '0' || std::pair(low.size(), low) >= std::pair(high.size(), high)) return true;
    const bool are_neighbours = low.size() > 2 && low.substr(0, low.size() - 1) == high.substr(0, high.size() - 1);
    return !are_neighbours && !(is_among(low.substr(low.size() - 1), "0 5") && is_round(high));
  };
  return std::ranges::adjacent_find(groups, breaks_off) == groups.end();
}

bool looks_like_date(Groups groups) {
  if (groups.size() != 3 || groups[1].size() > 2) return false;
  if (looks_like_year(groups[0])) return groups[2].size() <= 2;
  return groups[0].size() <= 2 && (groups[2].size() == 2 || looks_like_year(groups[2]));
}

bool has_shape(Groups groups, std::string_view shape) {
  const auto fits = [](std::string_view group, char size) {
    return group.size() == static_cast<std::size_t>(size - '0');
  };
  return groups.size() >= shape.size() && std::ranges::equal(groups.first(shape.size()), shape, fits);
}

}  // namespace

std::size_t count_groups_of_one_number(Groups groups, bool has_label) {
  if (has_label) {
    const auto end = std::ranges::find_if(groups, [](std::string_view it) { return it.size() < 3 || it.size() > 6; });
    const Groups code(groups.begin(), end);
    if (code.size() > 1 && !looks_like_list(code)) return code.size();
  }
  for (const std::string_view shape : kShapes) {
    if (has_shape(groups, shape) && !looks_like_list(groups.first(shape.size()))) {
      return shape.size();
    }
  }
  return 0;
}

std::string without_hyphens(std::string_view text, bool has_label) {
  std::vector<std::string_view> groups;
  std::string digits;
  for (std::size_t at = 0; at <= text.size(); at += groups.back().size() + 1) {
    groups.push_back(text.substr(at, text.find('-', at) - at));
    if (!is_digits(groups.back())) return {};
    digits += groups.back();
  }
  if (groups.size() < 2 || looks_like_date(groups) || looks_like_list(groups)) return {};
  if (groups.size() > 2 || has_label) return digits;
  return has_shape(groups, "34") || has_shape(groups, "44") ? digits : std::string();
}

}  // namespace voxmill::numbers
