#pragma once

// Attention without positions as two int8 products: the keys and the values are packed as if they were weights.
// The rotation that spreads a row's outliers also spreads a sharp softmax, so small weights are not rounded away.

#include <cstddef>

#include "kernels/kernels.h"

namespace voxmill {

std::size_t int8_attention_scratch_floats(int length, int head_size);

void int8_attention(const kernels::Kernels& kernels, const AttentionHead& head, Matrix output, float* scratch);

}  // namespace voxmill
