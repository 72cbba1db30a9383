#include "backends/cuda/narrow_numbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/bfloat16.h"

namespace voxmill::cuda {
namespace {

constexpr std::uint16_t kNarrowNan = 0x7FFF;  // in both formats

std::uint16_t nearest_bfloat16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return (bits + 0x7FFFU + (bits >> 16 & 1U)) >> 16;
}

// 2^-112 moves float32's exponents to float16's, and its subnormals with them.
constexpr float kToFloat16 = 0x1p-112F;
constexpr std::uint32_t kFloat16Infinity = 0x7C00;

std::uint16_t nearest_float16(float value) {
  const std::uint32_t sign = std::bit_cast<std::uint32_t>(value) >> 16 & 0x8000U;
  const float size = std::abs(value);
  // Beside a half, the last place of float32 is that of float16's subnormals, so the sum rounds once and rightly.
  if (size < 0x1p-14F) return sign | (std::bit_cast<std::uint32_t>(size + 0.5F) - std::bit_cast<std::uint32_t>(0.5F));
  const auto bits = std::bit_cast<std::uint32_t>(size * kToFloat16);
  return sign | std::min((bits + 0xFFFU + (bits >> 13 & 1U)) >> 13, kFloat16Infinity);
}

float widened_float16(std::uint16_t bits) {
  const std::uint32_t size = bits & 0x7FFFU;
  const float value = size >= kFloat16Infinity ? std::bit_cast<float>(size << 13 | 0x7F800000U)
                                               : std::bit_cast<float>(size << 13) / kToFloat16;
  return size == bits ? value : -value;
}

}  // namespace

void encode(std::span<const float> values, Format format, std::byte* to) {
  if (format == Format::float32) {
    std::ranges::copy(std::as_bytes(values), to);
    return;
  }
  for (const float value : values) {
    const std::uint16_t nearest = format == Format::bfloat16 ? nearest_bfloat16(value) : nearest_float16(value);
    const std::uint16_t bits = std::isnan(value) ? kNarrowNan : nearest;
    std::memcpy(to, &bits, sizeof bits);
    to += sizeof bits;
  }
}

void decode(const std::byte* from, Format format, std::span<float> values) {
  if (format == Format::float32) {
    std::copy_n(from, values.size_bytes(), std::as_writable_bytes(values).data());
    return;
  }
  for (float& value : values) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, from, sizeof bits);
    from += sizeof bits;
    value = format == Format::bfloat16 ? from_bfloat16(bits) : widened_float16(bits);
  }
}

}  // namespace voxmill::cuda
