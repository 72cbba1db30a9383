#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace voxmill {

enum class Edit : std::uint8_t { match, substitution, deletion, insertion };

// About fifty hours of speech. Time grows with the product of the two lengths.
inline constexpr std::size_t kMaxAlignedWords = 500'000;

// A shortest list of edits that turns the reference into the hypothesis. Throws limit_exceeded.
std::vector<Edit> align(const std::vector<std::string>& reference, const std::vector<std::string>& hypothesis);

}  // namespace voxmill
