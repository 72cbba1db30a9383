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

namespace voxmill::kernels::VOXMILL_TARGET {

extern const Kernels kKernels;
const Kernels kKernels{
    .name = VOXMILL_TARGET_NAME,
    .quantize = quantize,
    .linear_int8 = linear_int8,
    .linear_float = linear_float,
    .attention = attention,
    .softmax_numerators = softmax_numerators,
    .add_cached_scores = add_cached_scores,
    .mix_cached_values = mix_cached_values,
    .depthwise_conv1d = depthwise_conv1d,
    .spreading_conv2d = conv2d<true>,
    .depthwise_conv2d = conv2d<false>,
    .quantize_unsigned = quantize_unsigned,
    .conv2d_int8 = conv2d_int8,
    .batch_norm_relu = batch_norm_relu,
    .layer_norm = layer_norm,
    .normalize_columns = normalize_columns,
    .lstm_cell = lstm_cell,
    .add_relu = add_relu,
    .select = select,
    .repeat_int8 = repeat_int8,
    .repeat_float = repeat_float,
    .read_memory = read_memory,
};

}  // namespace voxmill::kernels::VOXMILL_TARGET
