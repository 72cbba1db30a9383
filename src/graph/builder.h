#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/program.h"

namespace voxmill {

struct Weight {
  std::string name;
  int rows = 0;
  int columns = 0;
  WeightLoader load;
};

// A layer's weight and bias. Its node takes the name.
struct Affine {
  std::string name;
  Weight weight;
  std::optional<Weight> bias;
};

struct LinearOptions {
  Activation activation = Activation::none;
  float scale = 1;
  Value residual;
  bool keep_float = false;
};

struct AttentionWeights {
  std::string name;
  int heads = 0;
  Weight content_bias, position_bias, positions;
};

struct SelectOptions {
  int count = 1;
  Value masks, mask_rows;
};

struct SeparableConv {
  Affine depthwise, pointwise;
};

// Adds to a program. See ops.h for what each op means. Shapes that do not fit throw an error that names the node.
class Builder {
 public:
  explicit Builder(Program& program) : program_(program) {}

  Space space(int capacity);
  Value state(std::string name, int rows, int columns);
  Value cache(std::string name, int rows, int size, int heads);
  Value table(Weight weight);
  Value narrowable_table(Weight weight);

  // What follows goes into a new graph. It shares with earlier ones the weights of the same name.
  GraphId begin(std::string name);
  Value input(std::string name, Space space, int columns);
  Value output(Value value);

  Value frame(std::string name, Value input, Space frames, const op::Framing& framing);
  Value linear(Value input, Affine layer, const LinearOptions& options = {});
  Value normalize(std::string name, Value input, float epsilon);
  Value floor(std::string name, Space result, const op::Floor& op);
  Value subsample(Value input, Space result, Affine first, std::vector<SeparableConv>&& stages);
  Value layer_norm(Value input, Affine layer, float epsilon);
  Value attention(std::string name, Value queries, Value keys, Value values, int heads);
  Value relative_attention(Value queries, Value keys, Value values, AttentionWeights weights);
  Value cached_attention(std::string name, Value queries, const op::CacheView& view);
  Value attention_scores(std::string name, Value queries, const op::CacheView& view, std::vector<int> heads);
  Value depthwise_conv1d(Value input, Affine layer);
  Value gather(Value table, Value indices, Value added = {});
  void store(Value input, Value state, Value indices);
  Value lstm_cell(std::string name, Value gates, Value cell);
  Value add_relu(std::string name, Value left, Value right);
  Value select(std::string name, Value logits, const SelectOptions& options = {});
  Value conv2d(Value input, Affine layer, const op::Conv2d::Shape& shape, Value residual = {});
  Value batch_norm_relu(const std::vector<Value>& parts, Affine layer);
  Value center(std::string name, Value input);
  Value pool(std::string name, Value input, Space sequences, bool has_deviations);
  Value gated_taps(std::string name, Value input, Value gates, int dilation);

 private:
  void require(bool fits, const std::string& node, const auto&... operands) const;
  Value add_tensor(Tensor tensor);
  Value add_temporary(std::string name, Space space, int columns);
  Value add_weight(Weight weight, TensorKind kind = TensorKind::elements, bool is_paired = false);
  Value add_vector(const std::string& node, std::optional<Weight> weight, int size);
  Value add_node(std::string name, Op op, std::vector<Value> reads, Space space, int columns);
  Space space_of(Value value) const { return program_[value].space; }
  bool same_rows(Value a, Value b) const { return space_of(a).id == space_of(b).id; }

  bool fits(Value queries, const op::CacheView& view) const;

  Program& program_;
  int earlier_tensors_ = 0;
};

}  // namespace voxmill
