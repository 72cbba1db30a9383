#pragma once

#include <cstddef>

namespace voxmill {

// A view of rows that lie `stride` elements apart. Kernels use it, so nothing here may be left as a function of its
// own: the linker could keep a copy that was compiled for another instruction set.
template <typename T>
struct MatrixView {
  T* data = nullptr;
  int rows = 0;
  int columns = 0;
  std::ptrdiff_t stride = 0;

  [[gnu::always_inline]] T* operator[](int row) const { return data + row * stride; }
  [[gnu::always_inline]] MatrixView row_range(int first, int count) const {
    return {(*this)[first], count, columns, stride};
  }
  [[gnu::always_inline]] MatrixView column_range(int first, int count) const {
    return {data + first, rows, count, stride};
  }
  [[gnu::always_inline]] operator MatrixView<const T>() const { return {data, rows, columns, stride}; }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

template <typename T>
[[gnu::always_inline]] constexpr T divide_up(T count, T unit) {
  return (count + unit - 1) / unit;
}

template <typename T>
[[gnu::always_inline]] constexpr T round_up(T count, T unit) {
  return divide_up(count, unit) * unit;
}

}  // namespace voxmill
