#pragma once

#include <bit>
#include <cstdint>

namespace voxmill {

inline float from_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

// The nearest, with ties away from zero.
inline std::uint16_t to_bfloat16(float value) { return (std::bit_cast<std::uint32_t>(value) + 0x8000U) >> 16; }

}  // namespace voxmill
