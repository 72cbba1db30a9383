#pragma once

// Attention in floats or in int16, a tile of queries at a time: the square of scores never exists, and of the
// position table only the band that the tile needs is multiplied.

#include "kernels/kernels.h"
#include "kernels/simd/float_tile.h"
#include "kernels/simd/functions.h"
#include "kernels/simd/int16_product.h"

namespace voxmill::kernels::VOXMILL_TARGET {

// Hands out parts of a scratch buffer, each starting on a cache line if the buffer does.
struct Carver {
  float* next;

  VOXMILL_INLINE Matrix take(int rows, int columns) {
    const Matrix part{next, rows, columns, round_up(columns, kLanes)};
    next += rows * part.stride;
    return part;
  }
};

template <int Distance, int... Lane>
VOXMILL_INLINE void swap_corners(Floats& upper, Floats& lower, std::integer_sequence<int, Lane...> /*lanes*/) {
  const Floats was = upper;
  upper = __builtin_shufflevector(was, lower, ((Lane & Distance) != 0 ? kWidth + Lane - Distance : Lane)...);
  lower = __builtin_shufflevector(was, lower, ((Lane & Distance) != 0 ? kWidth + Lane : Lane + Distance)...);
}

template <int Distance = 1>
VOXMILL_INLINE void transpose(Floats (&square)[kWidth]) {
  if constexpr (Distance < kWidth) {
    VOXMILL_UNROLL
    for (int row = 0; row < kWidth; ++row) {
      if ((row & Distance) != 0) continue;
      swap_corners<Distance>(square[row], square[row | Distance], std::make_integer_sequence<int, kWidth>{});
    }
    transpose<2 * Distance>(square);
  }
}

// Panels in which each key is an output. Those past the end repeat the last key, and their scores are not read.
inline void pack_keys(ConstMatrix keys, float* panels) {
  for (int first = 0; first < round_up(keys.rows, kPanelOutputs); first += kWidth) {
    float* lanes = panels + Index{first - first % kPanelOutputs} * keys.columns + first % kPanelOutputs;
    for_each_vector(keys.columns, [&](Index column, auto span) {
      Floats square[kWidth];
      VOXMILL_UNROLL
      for (int row = 0; row < kWidth; ++row)
        square[row] = span.read(keys[smaller(first + row, keys.rows - 1)] + column);
      transpose(square);
      VOXMILL_UNROLL
      for (int row = 0; row < kWidth; ++row) {
        if (column + row < keys.columns) store(lanes + (column + row) * kPanelOutputs, square[row]);
      }
    });
  }
}

// Panels in which each channel is an output.
inline void pack_values(ConstMatrix values, float* panels) {
  const Index length = values.rows;
  if (values.columns % kPanelOutputs != 0) {
    const Index last_panel = values.columns / kPanelOutputs;
    std::memset(panels + last_panel * length * kPanelOutputs, 0, length * kPanelOutputs * sizeof(float));
  }
  for (int row = 0; row < values.rows; ++row) {
    for_each_vector(values.columns, [&](Index column, auto span) {
      store(panels + (column / kPanelOutputs * length + row) * kPanelOutputs + column % kPanelOutputs,
            span.read(values[row] + column));
    });
  }
}

inline void bias_and_scale(ConstMatrix queries, const float* bias, Matrix output) {
  const float scale = 1 / __builtin_sqrtf(static_cast<float>(queries.columns));
  for (int row = 0; row < queries.rows; ++row) {
    for_each_vector(queries.columns, [&](Index at, auto span) {
      store(output[row] + at,
            (span.read(queries[row] + at) + (bias != nullptr ? span.read(bias + at) : Floats{})) * scale);
    });
  }
}

// The row has room for whole vectors, which spares the loops their tails.
inline float softmax_numerators(float* scores, int length) {
  const Index padded = round_up(length, kLanes);
  for (Index at = length; at < padded; ++at) scores[at] = -__builtin_inff();
  const float top = largest_of(padded, [&](Index at, auto /*span*/) { return load<Floats>(scores + at); });
  return sum_of(padded, [&](Index at, auto /*span*/) {
    const Floats weight = exponential(load<Floats>(scores + at) - top);
    store(scores + at, weight);
    return weight;
  });
}

// The right side of attention's products, as float panels.
struct FloatPanels {
  VOXMILL_INLINE FloatPanels(const float* its_panels, int /*outputs*/, int /*depth*/, Carver& /*carver*/)
      : panels(its_panels) {}

  VOXMILL_INLINE void multiply(ConstMatrix rows, Index first_output, Matrix output) const {
    multiply_floats(rows, panels + first_output * rows.columns, output);
  }

  const float* panels;
};

#if defined(VOXMILL_HAS_INT16_DOT)
struct Int16Panels {
  Int16Panels(const float* floats, int outputs, int depth, Carver& carver)
      : panels(carver.take(1, static_cast<int>(int16_panel_floats(outputs, depth))).data),
        scratch(carver.take(kTileRows, depth).data) {
    narrow_panels(floats, outputs, depth, panels);
  }

  VOXMILL_INLINE void multiply(ConstMatrix rows, Index first_output, Matrix output) const {
    multiply_int16(Int16Rows(rows, scratch), panels + first_output * (divide_up(rows.columns, 2) + 1), output);
  }

  float* panels;
  float* scratch;
};
#endif

// Adds the position's part to the scores of a tile of queries. `origin` is the table's row for its first and key 0.
template <typename Panels>
void add_position_scores(ConstMatrix biased, const Panels& table, int origin, int length, Matrix band, Matrix scores) {
  const int band_first = (origin - (biased.rows - 1)) / kPanelOutputs * kPanelOutputs;
  table.multiply(biased, band_first, band.column_range(0, round_up(origin + length, kPanelOutputs) - band_first));
  for (int row = 0; row < biased.rows; ++row) {
    const float* added = band[row] + origin - row - band_first;
    for (Index at = 0; at < length; at += kWidth)
      store(scores[row] + at, load<Floats>(scores[row] + at) + load<Floats>(added + at));
  }
}

template <typename Panels>
void attention(const AttentionHead& head, const float* positions, Matrix output, float* scratch) {
  const int length = head.keys.rows;
  if (length == 0) return;
  const int size = head.keys.columns;
  const int padded_length = round_up(length, kPanelOutputs);
  Carver carver{scratch};
  float* key_panels = carver.take(size, padded_length).data;
  float* value_panels = carver.take(length, size).data;
  const Matrix biased = carver.take(kTileRows, size);
  const Matrix mixed = carver.take(kTileRows, round_up(size, kPanelOutputs));
  const Matrix scores = carver.take(kTileRows, padded_length);
  const Matrix band = carver.take(kTileRows, padded_length + 2 * kPanelOutputs);
  pack_keys(head.keys, key_panels);
  pack_values(head.values, value_panels);
  const Panels keys(key_panels, length, size, carver);
  const Panels values(value_panels, size, length, carver);
  // The part of the table that this length reaches.
  const int table_first = positions != nullptr ? (head.centre - (length - 1)) / kPanelOutputs * kPanelOutputs : 0;
  const Panels table(positions + Index{table_first} * size,
                     positions != nullptr ? head.centre + length - table_first : 0, size, carver);

  for (int first = 0; first < length; first += kTileRows) {
    const int rows = smaller(kTileRows, length - first);
    bias_and_scale(head.queries.row_range(first, rows), head.content_bias, biased);
    keys.multiply(biased.row_range(0, rows), 0, scores);
    if (positions != nullptr) {
      bias_and_scale(head.queries.row_range(first, rows), head.position_bias, biased);
      add_position_scores(biased.row_range(0, rows), table, head.centre - first - table_first, length, band, scores);
    }

    float totals[kTileRows];
    for (int row = 0; row < rows; ++row) totals[row] = softmax_numerators(scores[row], length);
    values.multiply(scores.row_range(0, rows).column_range(0, length), 0, mixed);
    for (int row = 0; row < rows; ++row) {
      const float share = 1 / totals[row];
      for_each_vector(size, [&](Index at, auto span) {
        span.write(output[first + row] + at, load<Floats>(mixed[row] + at) * share);
      });
    }
  }
}

}  // namespace voxmill::kernels::VOXMILL_TARGET
