#pragma once

// A dense convolution with few channels. As a matrix product it would rotate and round each value nine times, which
// costs more than the product itself. Here each is rounded once, and read where it lies.

#include "kernels/kernels.h"
#include "kernels/simd/functions.h"

namespace voxmill::kernels::VOXMILL_TARGET {

// The low byte of each lane of both.
template <int... At>
VOXMILL_INLINE auto low_bytes(Floats first, Floats second, std::integer_sequence<int, At...> /*places*/) {
  using Bytes [[gnu::vector_size(4 * kWidth)]] = std::uint8_t;
  return __builtin_shufflevector((Bytes)first, (Bytes)second, (4 * At)...);
}

inline float quantize_unsigned(const float* input, int count, std::uint8_t* output) {
  constexpr float kLeast = 1e-15F;
  const float top = larger(kLeast, largest_of(count, [&](Index at, auto span) { return span.read(input + at); }));
  const float factor = 255 / top;
  for (Index at = 0; at < count; at += Index{2} * kWidth) {
    __builtin_prefetch(input + count + at, 0, 2);  // the next row
    const auto rounded = [&](Index from) { return load<Floats>(input + from) * factor + kRounder; };
    store(output + at, low_bytes(rounded(at), rounded(at + kWidth), std::make_integer_sequence<int, 2 * kWidth>{}));
  }
  return top / 255;
}

// Each lane gains the four products of its unsigned and its signed bytes. On Arm the unsigned ones count 128 less.
VOXMILL_INLINE Ints add_products(Ints sums, Words unsigned_bytes, Words signed_bytes) {
#if defined(VOXMILL_HAS_DOT)
  return add_dots(sums, unsigned_bytes, signed_bytes);
#else
  return in_order(sums + widen_pairs(multiply_pairs(unsigned_bytes, signed_bytes)));
#endif
}

inline constexpr int kConvVectors = 2;

// Adds one time tap to `Bins` rows of kConvVectors vectors. `origins` are what the sums start from.
template <int Bins>
[[gnu::noinline]] void add_conv_tap(const Int8Conv2d& conv, int time, Index bin, Index column,
                                    const Ints (&origins)[kConvVectors], Matrix output) {
  const Index outputs = output.columns;
  const Index step = conv.step;
  const std::uint8_t* input = conv.rows[time] + bin * step;
  const std::int8_t* weights = conv.weights + time * outputs * conv.depth + 4 * column;
  Ints sums[Bins][kConvVectors];
  VOXMILL_UNROLL
  for (int row = 0; row < Bins; ++row) {
    VOXMILL_UNROLL
    for (int v = 0; v < kConvVectors; ++v) sums[row][v] = origins[v];
  }
  const std::uint8_t* const end = input + conv.depth;
  do {
    Words taps[kConvVectors];
    VOXMILL_UNROLL
    for (int v = 0; v < kConvVectors; ++v) taps[v] = load<Words>(weights + v * sizeof(Words));
    VOXMILL_UNROLL
    for (int row = 0; row < Bins; ++row) {
      const Words values = splat_word(input + row * step);
      VOXMILL_UNROLL
      for (int v = 0; v < kConvVectors; ++v) sums[row][v] = add_products(sums[row][v], values, taps[v]);
    }
    weights += 4 * outputs;
    input += 4;
  } while (input < end);

  const Floats least = splat(conv.has_relu && time + 1 == conv.times ? 0 : -__builtin_inff());
  const float* earlier = time > 0 ? output.data : conv.residual;
  VOXMILL_UNROLL
  for (Index v = 0; v < kConvVectors; ++v) {
    const Index first = column + v * kWidth;
    const Floats scale = load<Floats>(conv.weight_scales + first) * conv.row_scales[time];
    const Floats bias = time == 0 ? load<Floats>(conv.bias + first) : Floats{};
    VOXMILL_UNROLL
    for (Index row = 0; row < Bins; ++row) {
      const Index at = (bin + row) * outputs + first;
      Floats value = multiply_add(__builtin_convertvector(sums[row][v], Floats), scale, bias);
      if (earlier != nullptr) value += load<Floats>(earlier + at);
      store(output.data + at, larger(least, value));
    }
  }
}

inline void conv2d_int8(const Int8Conv2d& conv, Matrix output) {
  constexpr int kBins = kWidth == 16 ? 10 : 5;
  for (Index column = 0; column < output.columns; column += Index{kConvVectors} * kWidth) {
    for (int time = 0; time < conv.times; ++time) {
      Ints origins[kConvVectors] = {};
#if defined(VOXMILL_NEON_DOT)
      for (Index k = Index{time} * conv.depth; k < Index{time + 1} * conv.depth; k += 4) {
        for (Index v = 0; v < kConvVectors; ++v) {
          const auto taps = load<Words>(conv.weights + k * output.columns + 4 * (column + v * kWidth));
          origins[v] -= add_products(Ints{}, Words{}, taps);
        }
      }
#endif
      int bin = 0;
      for (; bin + kBins <= output.rows; bin += kBins) add_conv_tap<kBins>(conv, time, bin, column, origins, output);
      for (; bin < output.rows; ++bin) add_conv_tap<1>(conv, time, bin, column, origins, output);
    }
  }
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
