#pragma once

namespace voxmill::cuda {

// How a number lies in a GPU's memory.
enum class Format { float32, bfloat16, float16 };

constexpr int size_of(Format format) { return format == Format::float32 ? 4 : 2; }

// Rows that start on a multiple of this many numbers suit the tensor cores and the widest loads.
inline constexpr int kAlignedColumns = 8;

// The widest head that attention takes on the tensor cores.
inline constexpr int kWidestFusedHead = 128;

// Fused attention reads whole tiles of positions, so this many rows of zeros lie before and after each table of them.
inline constexpr int kPositionMargin = 32;

}  // namespace voxmill::cuda
