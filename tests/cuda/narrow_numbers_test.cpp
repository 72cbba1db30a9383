#include "backends/cuda/narrow_numbers.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <utility>

namespace voxmill::cuda {
namespace {

float widen(std::uint16_t bits, Format format) {
  float value = 0;
  decode(reinterpret_cast<const std::byte*>(&bits), format, {&value, 1});
  return value;
}

int narrow(float value, Format format) {
  std::uint16_t bits = 0;
  encode({&value, 1}, format, reinterpret_cast<std::byte*>(&bits));
  return bits;
}

TEST(NarrowNumbers, EveryNumberComesBackAndTiesGoToEven) {
  for (const auto& [format, largest] : {std::pair(Format::bfloat16, 0x7F7F), std::pair(Format::float16, 0x7BFF)}) {
    for (int bits = 0; bits < largest; ++bits) {
      const float value = widen(bits, format);
      ASSERT_EQ(value, format == Format::float16 ? __half2float(__ushort_as_half(bits))
                                                 : __bfloat162float(__ushort_as_bfloat16(bits)));
      const float tie = value + (widen(bits + 1, format) - value) / 2;
      ASSERT_EQ(narrow(-value, format), bits | 0x8000);
      ASSERT_EQ(narrow(std::nextafter(tie, 0.0F), format), bits);
      ASSERT_EQ(narrow(tie, format), bits + bits % 2);
      ASSERT_EQ(narrow(std::nextafter(tie, INFINITY), format), bits + 1);
    }
    EXPECT_EQ(widen(narrow(INFINITY, format), format), INFINITY);
    EXPECT_TRUE(std::isnan(widen(narrow(NAN, format), format)));
  }
}

}  // namespace
}  // namespace voxmill::cuda
