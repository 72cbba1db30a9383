#include "graph/builder.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>
#include <array>
#include "base/error.h"

namespace voxmill {
namespace {

std::string shape_of(const Program& program, Value value) {
  return value ? fmt::format("[{}, {}]", program[value].rows, value.columns) : "none";
}
std::string shape_of(const Program& /*program*/, const Weight& weight) {
  return fmt::format("[{}, {}]", weight.rows, weight.columns);
}
std::string shape_of(const Program& /*program*/, int size) { return std::to_string(size); }

}  // namespace

void Builder::require(bool fits, const std::string& node, const auto&... operands) const {
  if (fits) return;
  const std::array shapes{shape_of(program_, operands)...};
  throw Error(ErrorCode::internal, "the operands of {} do not fit together: {}", node, fmt::join(shapes, " and "));
}

Value Builder::add_tensor(Tensor tensor) {
  const Value value{static_cast<int>(program_.tensors.size()), 0, tensor.columns};
  program_.tensors.push_back(std::move(tensor));
  return value;
}

Value Builder::add_temporary(std::string name, Space space, int columns) {
  return add_tensor({std::move(name), TensorKind::temporary, program_.space_capacities.at(space.id), columns, space});
}

Value Builder::add_weight(Weight weight, TensorKind kind, bool is_paired) {
  for (int id = 0; id < earlier_tensors_; ++id) {
    const Tensor& earlier = program_.tensors[id];
    if (earlier.kind == kind && earlier.name == weight.name) return {id, 0, earlier.columns};
  }
  return add_tensor({std::move(weight.name), kind, weight.rows, weight.columns, {}, is_paired, std::move(weight.load)});
}

Value Builder::add_vector(const std::string& node, std::optional<Weight> weight, int size) {
  if (!weight) throw Error(ErrorCode::internal, "{} needs a bias", node);
  require(weight->rows * weight->columns == size, node, *weight, size);
  // One row, whatever its shape in the checkpoint, because a back end may pad each row.
  weight->rows = 1;
  weight->columns = size;
  return add_weight(*std::move(weight));
}

Value Builder::add_node(std::string name, Op op, std::vector<Value> reads, Space space, int columns) {
  const Value result = columns > 0 ? add_temporary(name, space, columns) : Value{};
  std::erase_if(reads, [](Value value) { return !value; });
  program_.graphs.back().nodes.push_back({std::move(name), std::move(op), std::move(reads), result});
  return result;
}

Space Builder::space(int capacity) {
  program_.space_capacities.push_back(capacity);
  return {static_cast<int>(program_.space_capacities.size()) - 1};
}

Value Builder::state(std::string name, int rows, int columns) {
  return add_tensor({std::move(name), TensorKind::state, rows, columns});
}

Value Builder::cache(std::string name, int rows, int size, int heads) {
  require(size % heads == 0, name, size, heads);
  return add_tensor(
      {.name = std::move(name), .kind = TensorKind::cache, .rows = rows, .columns = 2 * size, .heads = heads});
}

Value Builder::table(Weight weight) { return add_weight(std::move(weight)); }

Value Builder::narrowable_table(Weight weight) { return add_weight(std::move(weight), TensorKind::table); }

GraphId Builder::begin(std::string name) {
  program_.graphs.push_back({std::move(name)});
  earlier_tensors_ = static_cast<int>(program_.tensors.size());
  return {static_cast<int>(program_.graphs.size()) - 1};
}

Value Builder::input(std::string name, Space space, int columns) {
  return program_.graphs.back().inputs.emplace_back(add_temporary(std::move(name), space, columns));
}

Value Builder::output(Value value) {
  require(value.columns == program_[value].columns, program_[value].name, value, program_[value].columns);
  return program_.graphs.back().outputs.emplace_back(value);
}

Value Builder::frame(std::string name, Value input, Space frames, const op::Framing& framing) {
  require(input.columns == program_[input].columns, name, input, program_[input].columns);
  return add_node(std::move(name), op::Frame{input, framing}, {input}, frames, framing.size * input.columns);
}

Value Builder::linear(Value input, Affine layer, const LinearOptions& options) {
  const bool paired = is_paired(options.activation);
  const int outputs = layer.weight.rows;
  const int columns = paired ? outputs / 2 : outputs;
  require(layer.weight.columns == input.columns && (!paired || outputs % 2 == 0), layer.name, input, layer.weight);
  require(!options.residual || (options.residual.columns == columns && same_rows(input, options.residual)), layer.name,
          options.residual, columns);
  const op::Linear op{
      input,
      add_weight(std::move(layer.weight), options.keep_float ? TensorKind::float_matrix : TensorKind::matrix, paired),
      layer.bias ? add_vector(layer.name, std::move(layer.bias), outputs) : Value{},
      options.residual,
      options.activation,
      options.scale};
  return add_node(std::move(layer.name), op, {input, options.residual}, space_of(input), columns);
}

Value Builder::normalize(std::string name, Value input, float epsilon) {
  return add_node(std::move(name), op::Normalize{input, epsilon}, {input}, space_of(input), input.columns);
}

Value Builder::floor(std::string name, Space result, const op::Floor& op) {
  return add_node(std::move(name), op, {op.input}, result, op.input.columns);
}

Value Builder::subsample(Value input, Space result, Affine first, std::vector<SeparableConv>&& stages) {
  const int channels = first.weight.columns;
  const auto taps_of = [&](Affine& layer) {
    require(layer.weight.rows == 9 && layer.weight.columns == channels, layer.name, layer.weight, channels);
    return add_weight(std::move(layer.weight));
  };
  const auto bias_of = [&](Affine& layer) { return add_vector(layer.name, std::move(layer.bias), channels); };
  op::Subsample op{input, taps_of(first), bias_of(first)};
  for (auto& [depthwise, pointwise] : stages) {
    require(pointwise.weight.rows == channels && pointwise.weight.columns == channels, pointwise.name, pointwise.weight,
            channels);
    op.stages.push_back({taps_of(depthwise), bias_of(depthwise),
                         add_weight(std::move(pointwise.weight), TensorKind::float_matrix), bias_of(pointwise)});
  }
  const int bins = halved(input.columns, 1 + static_cast<int>(stages.size()));
  return add_node(std::move(first.name), std::move(op), {input}, result, bins * channels);
}

Value Builder::layer_norm(Value input, Affine layer, float epsilon) {
  const op::LayerNorm op{input, add_vector(layer.name, std::move(layer.weight), input.columns),
                         add_vector(layer.name, std::move(layer.bias), input.columns), epsilon};
  return add_node(std::move(layer.name), op, {input}, space_of(input), input.columns);
}

Value Builder::attention(std::string name, Value queries, Value keys, Value values, int heads) {
  const int size = queries.columns;
  require(keys.columns == size && values.columns == size && same_rows(queries, keys) && same_rows(queries, values) &&
              size % heads == 0,
          name, queries, keys, values);
  return add_node(std::move(name), op::Attention{queries, keys, values, {}, {}, {}, heads}, {queries, keys, values},
                  space_of(queries), size);
}

Value Builder::relative_attention(Value queries, Value keys, Value values, AttentionWeights weights) {
  const int size = queries.columns;
  require(keys.columns == size && values.columns == size && same_rows(queries, keys) && same_rows(queries, values) &&
              weights.positions.columns * weights.heads == size &&
              weights.positions.rows % (2 * weights.heads) == weights.heads,
          weights.name, queries, keys, values, weights.positions);
  const op::Attention op{queries,
                         keys,
                         values,
                         add_vector(weights.name, std::move(weights.content_bias), size),
                         add_vector(weights.name, std::move(weights.position_bias), size),
                         add_weight(std::move(weights.positions), TensorKind::float_matrix),
                         weights.heads,
                         /*keep_float=*/true};
  return add_node(std::move(weights.name), op, {queries, keys, values}, space_of(queries), size);
}

bool Builder::fits(Value queries, const op::CacheView& view) const {
  return program_[view.cache].kind == TensorKind::cache && view.cache.columns == 2 * queries.columns &&
         same_rows(queries, view.cache_indices);
}

Value Builder::cached_attention(std::string name, Value queries, const op::CacheView& view) {
  require(fits(queries, view), name, queries, view.cache, view.cache_indices);
  return add_node(std::move(name), op::CachedAttention{queries, view}, {queries, view.cache_indices}, space_of(queries),
                  queries.columns);
}

Value Builder::attention_scores(std::string name, Value queries, const op::CacheView& view, std::vector<int> heads) {
  const auto exists = [&](int head) { return head >= 0 && head < program_[view.cache].heads; };
  require(fits(queries, view) && view.cache_indices.columns == 1 && std::ranges::all_of(heads, exists), name, queries,
          view.cache, view.cache_indices);
  const int columns = static_cast<int>(heads.size()) * view.run;
  return add_node(std::move(name), op::AttentionScores{queries, view, std::move(heads)}, {queries, view.cache_indices},
                  space_of(queries), columns);
}

Value Builder::depthwise_conv1d(Value input, Affine layer) {
  require(layer.weight.columns == input.columns && layer.weight.rows % 2 == 1, layer.name, input, layer.weight);
  const op::DepthwiseConv1d op{input, add_weight(std::move(layer.weight)),
                               add_vector(layer.name, std::move(layer.bias), input.columns)};
  return add_node(std::move(layer.name), op, {input}, space_of(input), input.columns);
}

Value Builder::gather(Value table, Value indices, Value added) {
  std::string name = program_[table].name + ".gather";
  require(!added || (added.columns == table.columns && same_rows(added, indices)), name, table, indices, added);
  return add_node(std::move(name), op::Gather{table, indices, added}, {table, indices, added}, space_of(indices),
                  table.columns);
}

void Builder::store(Value input, Value state, Value indices) {
  std::string name = program_[state].name + ".store";
  const TensorKind kind = program_[state].kind;
  require((kind == TensorKind::state || kind == TensorKind::cache) && state.columns == input.columns &&
              same_rows(input, indices),
          name, input, state, indices);
  add_node(std::move(name), op::Store{input, state, indices}, {input, indices}, {}, 0);
}

Value Builder::lstm_cell(std::string name, Value gates, Value cell) {
  require(gates.columns == 4 * cell.columns && same_rows(gates, cell), name, gates, cell);
  return add_node(std::move(name), op::LstmCell{gates, cell}, {gates, cell}, space_of(cell), 2 * cell.columns);
}

Value Builder::add_relu(std::string name, Value left, Value right) {
  require(left.columns == right.columns && same_rows(left, right), name, left, right);
  return add_node(std::move(name), op::AddRelu{left, right}, {left, right}, space_of(left), left.columns);
}

Value Builder::select(std::string name, Value logits, const SelectOptions& options) {
  const auto [count, masks, mask_rows] = options;
  require(count <= logits.columns && (!masks || (masks.columns == logits.columns && same_rows(logits, mask_rows))),
          name, logits, masks, mask_rows);
  return add_node(std::move(name), op::Select{logits, masks, mask_rows}, {logits, mask_rows}, space_of(logits),
                  2 * count);
}

Value Builder::conv2d(Value input, Affine layer, const op::Conv2d::Shape& shape, Value residual) {
  constexpr int kChannelUnit = 32;  // of the int8 kernel
  const int channels = input.columns / shape.bins;
  const int outputs = layer.weight.rows;
  const int columns = divide_up(shape.bins, shape.stride) * outputs;
  require(input.columns % shape.bins == 0 && (shape.size == 1 || shape.size == 3) &&
              layer.weight.columns == shape.size * shape.size * channels &&
              (shape.keep_float || (channels % kChannelUnit == 0 && outputs % kChannelUnit == 0)),
          layer.name, input, layer.weight);
  require(!residual || (residual.columns == columns && same_rows(input, residual)), layer.name, residual, columns);
  const op::Conv2d op{input, add_weight(std::move(layer.weight), TensorKind::float_matrix),
                      add_vector(layer.name, std::move(layer.bias), outputs), residual, shape};
  return add_node(std::move(layer.name), op, {input, residual}, space_of(input), columns);
}

Value Builder::batch_norm_relu(const std::vector<Value>& parts, Affine layer) {
  int columns = 0;
  for (const Value part : parts) {
    require(same_rows(part, parts.front()), layer.name, part, parts.front());
    columns += part.columns;
  }
  op::BatchNormRelu op{parts, add_vector(layer.name, std::move(layer.weight), columns),
                       add_vector(layer.name, std::move(layer.bias), columns)};
  return add_node(std::move(layer.name), std::move(op), parts, space_of(parts.front()), columns);
}

Value Builder::center(std::string name, Value input) {
  return add_node(std::move(name), op::Center{input}, {input}, space_of(input), input.columns);
}

Value Builder::pool(std::string name, Value input, Space sequences, bool has_deviations) {
  return add_node(std::move(name), op::Pool{input}, {input}, sequences, (has_deviations ? 2 : 1) * input.columns);
}

Value Builder::gated_taps(std::string name, Value input, Value gates, int dilation) {
  require(input.columns % (2 * gates.columns) == gates.columns, name, input, gates);
  return add_node(std::move(name), op::GatedTaps{input, gates, dilation}, {input, gates}, space_of(input),
                  gates.columns);
}

}  // namespace voxmill
