#include "backends/neuron/lowering.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "base/error.h"
#include "base/matrix.h"

namespace voxmill::neuron {
namespace {

constexpr double kMaskedScore = -1e30;

// Whether each place along the axis comes before its sequence's end.
Array is_within(const Array& lengths, const Array& x, int axis = 1) {
  Dims dims(x.rank(), 1);
  dims[0] = lengths.dims[0];
  return compare(iota(*x.hlo, Type::s32, x.rank(), axis, x.dims[axis]), "LT", reshape(lengths, dims));
}

Array zero_padding(const Array& x, const Array& lengths) { return where(is_within(lengths, x), x, 0); }

// Through tanh, which cannot overflow.
Array sigmoid(const Array& x) { return unary("tanh", x * 0.5) * 0.5 + 0.5; }

// With erfc as in Abramowitz and Stegun's 7.1.26, which is within 1.5e-7.
Array gelu(const Array& x) {
  const Array size = unary("abs", x);
  const Array t = constant(x, 1) / (size * (0.3275911 / std::numbers::sqrt2) + 1);
  Array series = t * 1.061405429;
  for (const double term : {-1.453152027, 1.421413741, -0.284496736, 0.254829592}) series = (series + term) * t;
  return maximum(x, 0) - size * series * unary("exponential", x * x * -0.5) * 0.5;
}

Array activate(Activation activation, const Array& x) {
  const int last = x.rank() - 1;
  const auto half = [&](int which) { return window(x, last, which * x.dims[last] / 2, x.dims[last] / 2); };
  switch (activation) {
    case Activation::none:
      break;
    case Activation::relu:
      return maximum(x, 0);
    case Activation::silu:
      return x * sigmoid(x);
    case Activation::gelu:
      return gelu(x);
    case Activation::log:
      return unary("log", x);
    case Activation::glu:
      return half(0) * sigmoid(half(1));
    case Activation::power:
      return half(0) * half(0) + half(1) * half(1);
    case Activation::magnitude:
      return unary("sqrt", activate(Activation::power, x));
  }
  return x;
}

Array times_weight(const Array& x, const Array& weight, Type operands) {
  int rows = 1;
  for (int axis = 0; axis + 1 < x.rank(); ++axis) rows *= x.dims[axis];
  Dims dims = x.dims;
  dims.back() = weight.dims[0];
  return reshape(product(reshape(x, {rows, x.dims.back()}), weight, operands), dims);
}

// [sequences, rows, 1] into [sequences, rows, columns]
Array rows_at(const Array& table, const Array& indices) {
  return reshape(gather_rows(table, indices), {indices.dims[0], indices.dims[1], table.dims[1]});
}

// `rows` has `margin` zeros before each sequence and twice as many after it. Only those few rows are moved one by one.
Array with_mirrored_ends(const Array& rows, const Array& lengths, int margin) {
  const int sequences = rows.dims[0];
  const Array step = iota(*rows.hlo, Type::s32, 3, 1, 3 * margin) - margin;
  const Array is_before = compare(step, "LT", constant(step, 0));
  const Array to = where(is_before, step, step + lengths);
  const Array from = where(is_before, step * -1, lengths - step - 2);
  const Array origins = iota(*rows.hlo, Type::s32, 3, 0, sequences) * rows.dims[1] + margin;
  const Array flat = reshape(rows, {sequences * rows.dims[1], rows.dims[2]});
  // Row -1 is a zero.
  return reshape(scatter_rows(flat, origins + to, rows_at(flat, origins + maximum(from, -1))), rows.dims);
}

Array lowered(Lowering& in, const op::Frame& op, Value result) {
  const auto [size, hop, preemphasis, mirrors] = op.framing;
  Array x = in[op.input];
  const int rows = x.dims[1];
  if (preemphasis != 0) x = x - window(x, 1, -1, rows) * preemphasis;
  x = zero_padding(x, in.lengths(op.input));
  const int margin = mirrors ? size / 2 + 1 : 0;
  if (mirrors) x = with_mirrored_ends(window(x, 1, -margin, rows + 3 * margin), in.lengths(op.input), margin);

  // A frame is a few whole hops side by side, so slices make all frames at once.
  const int frames = in.padded_rows(result);
  const int hops = divide_up(size, hop);
  x = window(x, 1, margin - size / 2, (frames + hops) * hop);
  x = reshape(x, {x.dims[0], frames + hops, hop * op.input.columns});
  std::vector<Array> parts(hops);
  for (int part = 0; part < hops; ++part) parts[part] = window(x, 1, part, frames);
  return window(concatenate(parts, 2), 2, 0, result.columns);
}

Array lowered(Lowering& in, const op::Linear& op, Value /*result*/) {
  const Array input = in[op.input];
  Array x = times_weight(input, in[op.weight], in.operands());
  x = activate(op.activation, op.bias ? x + in[op.bias] : x);
  if (op.scale != 1) x = x * op.scale;
  return op.residual ? x + in[op.residual] : x;
}

Array lowered(Lowering& in, const op::Normalize& op, Value /*result*/) {
  const Array input = in[op.input];
  const Array lengths = in.lengths(op.input);
  const Array count = convert(lengths, Type::f32);
  // A column that barely varies would otherwise lose its digits to the sum.
  const Array shifted = zero_padding(input - window(input, 1, 0, 1), lengths);
  const Array centred = zero_padding(shifted - sum_along(shifted, 1) / maximum(count, 1), lengths);
  return centred / (unary("sqrt", sum_along(centred * centred, 1) / maximum(count - 1, 1)) + op.epsilon);
}

Array lowered(Lowering& in, const op::Floor& op, Value result) {
  const Array x = window(in[op.input], 1, 0, std::max(in.padded_rows(op.input), in.padded_rows(result)));
  const Array heard = where(is_within(in.lengths(op.input), x), x, kMaskedScore);
  const Array floor = maximum(max_along(max_along(heard, 2), 1) - op.depth, op.least);
  return window(maximum(heard, floor), 1, 0, in.padded_rows(result)) + op.shift;
}

// Of [sequences, time, bins, channels]. A single channel is spread over all of the taps'.
Array halving_conv(const Array& image, const Array& taps, Array sum) {
  for (int tap = 0; tap < 9; ++tap) {
    const Array rows = window(image, 1, tap / 3 - 1, halved(image.dims[1]), 2);
    sum = sum + window(rows, 2, tap % 3 - 1, halved(image.dims[2]), 2) * window(taps, 0, tap, 1);
  }
  return sum;
}

Array lowered(Lowering& in, const op::Subsample& op, Value result) {
  Array lengths = convert(in.lengths(op.input), Type::f32);
  const auto halve = [&](const Array& image, Value taps, Value bias) {
    const Array masked = zero_padding(image, convert(lengths, Type::s32));
    lengths = unary("floor", (lengths + 1) * 0.5);
    const Array weights = in[taps];
    return halving_conv(masked, weights, in[bias]);
  };
  Array x = in[op.input];
  x = maximum(halve(reshape(x, {x.dims[0], x.dims[1], x.dims[2], 1}), op.taps, op.bias), 0);
  for (const op::Subsample::Stage& stage : op.stages) {
    x = halve(x, stage.taps, stage.bias);
    x = times_weight(x, in[stage.pointwise], Type::f32);
    x = maximum(x + in[stage.pointwise_bias], 0);
  }
  return window(reshape(x, {x.dims[0], x.dims[1], result.columns}), 1, 0, in.padded_rows(result));
}

Array lowered(Lowering& in, const op::LayerNorm& op, Value result) {
  Array x = in[op.input];
  x = x - sum_along(x, 2) / result.columns;
  x = x * unary("rsqrt", sum_along(x * x, 2) / result.columns + op.epsilon);
  x = x * in[op.gain];
  return x + in[op.bias];
}

// [sequences, rows, heads * size] into [sequences, heads, rows, size]
Array split_heads(const Array& x, int heads) {
  return transpose(reshape(x, {x.dims[0], x.dims[1], heads, x.dims[2] / heads}), {0, 2, 1, 3});
}

// Values are mixed by the softmax of the scores that are seen, and the heads are joined again.
Array attend(const Array& scores, const Array& is_seen, const Array& values, Type operands) {
  const Array seen = where(is_seen, scores / std::sqrt(values.dims[3]), kMaskedScore);
  const Array weights = unary("exponential", seen - max_along(seen, 3));
  return transpose(product(weights, values, operands, Second::plain) / sum_along(weights, 3), {0, 2, 1, 3});
}

// Each query is scored against every distance. Reading those rows again one shorter shifts each into its place.
Array position_scores(const Array& queries, const Array& positions, int heads) {
  const int sequences = queries.dims[0];
  const int rows = queries.dims[1];
  const int size = positions.dims[1];
  const int count = positions.dims[0] / heads;
  const Array distances = window(reshape(positions, {heads, count, size}), 1, count / 2 - (rows - 1), 2 * rows);
  const Array by_head = transpose(reshape(queries, {sequences * rows, heads, size}), {1, 0, 2});
  Array x = reshape(product(by_head, distances, Type::f32), {heads, sequences, rows * 2 * rows});
  x = reshape(window(x, 2, rows - 1, rows * (2 * rows - 1)), {heads, sequences, rows, 2 * rows - 1});
  return transpose(window(x, 3, 0, rows), {1, 0, 2, 3});
}

Array lowered(Lowering& in, const op::Attention& op, Value /*result*/) {
  const Array queries = in[op.queries];
  const Array keys = split_heads(in[op.keys], op.heads);
  const Array values = split_heads(in[op.values], op.heads);
  Array scores =
      product(split_heads(op.positions ? queries + in[op.content_bias] : queries, op.heads), keys, in.operands());
  if (op.positions) {
    const Array biased = queries + in[op.position_bias];
    scores = scores + position_scores(biased, in[op.positions], op.heads);
  }
  return reshape(attend(scores, is_within(in.lengths(op.keys), scores, 3), values, in.operands()), queries.dims);
}

// Each query is a sequence of its own here, beside a copy of all that it may see.
struct CachedScores {
  Array scores;  // [queries, heads, 1, rows], not yet scaled
  Array rows;    // [queries, rows, keys and values]
  Array places;  // [queries, runs]
};

CachedScores score_cached(Lowering& in, Value queries, const op::CacheView& view) {
  const Array asking = in[queries];
  const int count = asking.dims[0] * asking.dims[1];
  const int heads = in.program()[view.cache].heads;
  const Array places = reshape(in[view.cache_indices], {count, view.cache_indices.columns});
  const Array starts = minimum(maximum(places, 0), in.program()[view.cache].rows - view.run);
  const Array indices =
      reshape(starts, {count, view.cache_indices.columns, 1}) + iota(*starts.hlo, Type::s32, 3, 2, view.run);
  const Array rows =
      reshape(gather_rows(in[view.cache], indices), {count, view.cache_indices.columns * view.run, view.cache.columns});
  const Array keys = split_heads(window(rows, 2, 0, queries.columns), heads);
  return {product(reshape(asking, {count, heads, 1, queries.columns / heads}), keys, in.operands()), rows, places};
}

Array lowered(Lowering& in, const op::CachedAttention& op, Value result) {
  const auto [scores, rows, places] = score_cached(in, op.queries, op.view);
  const int runs = op.view.cache_indices.columns;
  const Array is_end = compare(places, "LT", constant(places, 0));
  const Array listed = min_along(where(is_end, iota(*rows.hlo, Type::f32, 2, 1, runs), runs), 1);
  const Array is_seen = is_within(convert(listed * op.view.run, Type::s32), scores, 3);
  const Array values = split_heads(window(rows, 2, result.columns, result.columns), scores.dims[1]);
  return reshape(attend(scores, is_seen, values, in.operands()), in[op.queries].dims);
}

Array lowered(Lowering& in, const op::AttentionScores& op, Value result) {
  const Array scores = score_cached(in, op.queries, op.view).scores;
  std::vector<Array> chosen;
  chosen.reserve(op.heads.size());
  for (const int head : op.heads) chosen.push_back(window(scores, 1, head, 1));
  const int rows = in.padded_rows(result);
  const int size = op.queries.columns / scores.dims[1];
  return reshape(concatenate(chosen, 1), {scores.dims[0] / rows, rows, result.columns}) / std::sqrt(size);
}

Array lowered(Lowering& in, const op::DepthwiseConv1d& op, Value /*result*/) {
  const Array input = in[op.input];
  const Array x = zero_padding(input, in.lengths(op.input));
  const Array taps = in[op.taps];
  Array sum = in[op.bias];
  for (int tap = 0; tap < taps.dims[0]; ++tap) {
    sum = sum + window(x, 1, tap - taps.dims[0] / 2, x.dims[1]) * window(taps, 0, tap, 1);
  }
  return activate(Activation::silu, sum);
}

Array lowered(Lowering& in, const op::Gather& op, Value result) {
  Array table = in[op.table];
  if (table.rank() == 3) {
    // Its indices count packed rows, which padding between sequences would shift.
    if (table.dims[0] > 1) throw Error(ErrorCode::unsupported, "Neuron cannot run {}", in.program()[result].name);
    table = reshape(table, {table.dims[1], table.dims[2]});
  }
  const Array rows = convert(rows_at(table, in[op.indices]), Type::f32);
  return op.added ? rows + in[op.added] : rows;
}

Array lowered(Lowering& in, const op::Store& op, Value /*result*/) {
  const Array rows = in[op.input];
  const Array indices = in[op.indices];
  const Array places = where(is_within(in.lengths(op.indices), indices), indices, in.program()[op.state].rows);
  in.replace_state(op.state, scatter_rows(in[op.state], places, rows));
  return {};
}

Array lowered(Lowering& in, const op::LstmCell& op, Value /*result*/) {
  const Array gates = in[op.gates];
  const Array cell = in[op.cell];
  const auto gate = [&](int which) { return window(gates, 2, which * op.cell.columns, op.cell.columns); };
  const Array next = sigmoid(gate(1)) * cell + sigmoid(gate(0)) * unary("tanh", gate(2));
  return concatenate({sigmoid(gate(3)) * unary("tanh", next), next}, 2);
}

Array lowered(Lowering& in, const op::AddRelu& op, Value /*result*/) {
  const Array left = in[op.left];
  return maximum(left + in[op.right], 0);
}

// The best is found and struck out in turn, since the compiler has no sort.
Array lowered(Lowering& in, const op::Select& op, Value result) {
  Array x = in[op.logits];
  if (op.masks) {
    const Array masks = in[op.masks];
    x = x + rows_at(masks, in[op.mask_rows]);
  }
  const Array top = max_along(x, 2);
  const Array log_total = unary("log", sum_along(unary("exponential", x - top), 2));
  const Array columns = iota(*x.hlo, Type::f32, 3, 2, op.logits.columns);
  std::vector<Array> pairs;
  for (int column = 0; column < result.columns; column += 2) {
    const Array best = column == 0 ? top : max_along(x, 2);
    const Array index = min_along(where(compare(x, "EQ", best), columns, op.logits.columns - 1), 2);
    pairs.insert(pairs.end(), {index, best - top - log_total});
    if (column + 2 == result.columns) break;
    x = where(compare(columns, "EQ", index), constant(x, std::numeric_limits<float>::lowest()), x);
  }
  return concatenate(pairs, 2);
}

Array lowered(Lowering& /*in*/, const op::HostOnly auto& /*op*/, Value /*result*/) {
  throw Error(ErrorCode::internal, "Neuron lacks this op");
}

}  // namespace

Array lower_op(Lowering& in, const Node& node) {
  return std::visit([&](const auto& op) { return lowered(in, op, node.result); }, node.op);
}

}  // namespace voxmill::neuron
