// Compiled once for each instruction set, each time into a namespace of its own.

#include "kernels/simd/attention.h"
#include "kernels/simd/cached_attention.h"
#include "kernels/simd/convolution.h"
#include "kernels/simd/int8_conv2d.h"
#include "kernels/simd/linear.h"
#include "kernels/simd/normalize.h"
#include "kernels/simd/peaks.h"
#include "kernels/simd/quantize.h"
#include "kernels/simd/search.h"

#if defined(VOXMILL_AMX)
#include "kernels/simd/amx_linear.h"
#endif

namespace voxmill::kernels::VOXMILL_TARGET {

#if defined(VOXMILL_HAS_INT16_DOT)
constexpr Int16Kernels kInt16Kernels{narrow_panels, linear_int16, attention<Int16Panels>};
#endif

extern const Kernels kKernels;
const Kernels kKernels {
  .name = VOXMILL_TARGET_NAME, .quantize = quantize,
#if defined(VOXMILL_AMX)
  .linear_int8 = linear_amx,
#else
  .linear_int8 = linear_int8,
#endif
  .linear_float = linear_float, .attention = attention<FloatPanels>, .softmax_numerators = softmax_numerators,
  .add_cached_scores = add_cached_scores, .mix_cached_values = mix_cached_values, .depthwise_conv1d = depthwise_conv1d,
  .spreading_conv2d = conv2d<true>, .depthwise_conv2d = conv2d<false>, .quantize_unsigned = quantize_unsigned,
  .conv2d_int8 = conv2d_int8, .batch_norm_relu = batch_norm_relu, .layer_norm = layer_norm,
  .normalize_columns = normalize_columns, .lstm_cell = lstm_cell, .add_relu = add_relu, .select = select,
#if defined(VOXMILL_AMX)
  .repeat_int8 = repeat_amx,
#else
  .repeat_int8 = repeat_int8,
#endif
  .repeat_float = repeat_float, .read_memory = read_memory,
#if defined(VOXMILL_HAS_INT16_DOT)
  .int16 = &kInt16Kernels,
#endif
};

}  // namespace voxmill::kernels::VOXMILL_TARGET
