#include "backends/neuron/lowering.h"

namespace voxmill::neuron {

Module lower_graph(const Program& program, Precision precision, GraphId graph, const Bucket& bucket) {
  const Graph& whole = program.graphs[graph.id];
  return Lowering(program, precision, graph, bucket).finish(whole.nodes, whole.outputs);
}

Module lower_node(const Program& program, Precision precision, GraphId graph, int node, const Bucket& bucket) {
  const Node& one = program.graphs[graph.id].nodes[node];
  return Lowering(program, precision, graph, bucket).finish({&one, 1}, {&one.result, one.result ? 1U : 0U});
}

Array Lowering::parameter(Port port) {
  module_.inputs.push_back(port);
  return hlo_.parameter(shape_of(port, module_.bucket, program_, precision_));
}

Array Lowering::operator[](Value value) {
  if (!tensors_.contains(value.tensor)) {
    const Tensor& tensor = program_[value];
    const bool is_temporary = tensor.kind == TensorKind::temporary;
    tensors_[value.tensor] = parameter({is_temporary         ? Role::rows
                                        : tensor.is_weight() ? Role::weight
                                                             : Role::state,
                                        value.tensor});
  }
  const Array& whole = tensors_[value.tensor];
  return window(whole, whole.rank() - 1, value.first_column, value.columns);
}

void Lowering::replace_state(Value state, const Array& array) {
  tensors_[state.tensor] = array;
  changed_state_.insert(state.tensor);
}

Array Lowering::lengths(Value value) {
  const int space = program_[value].space.id;
  if (!lengths_.contains(space)) {
    lengths_[space] = reshape(parameter({Role::lengths, space}), {module_.bucket.sequences, 1, 1});
  }
  return lengths_[space];
}

Module Lowering::finish(std::span<const Node> nodes, std::span<const Value> outputs) && {
  for (const Node& node : nodes) {
    operands_ = precision_ == Precision::bfloat16 && may_narrow(program_, node) ? Type::bf16 : Type::f32;
    const Array result = lower_op(*this, node);
    if (node.result) tensors_[node.result.tensor] = result;
  }
  std::vector<Array> results;
  for (const Value output : outputs) {
    module_.outputs.push_back({Role::rows, output.tensor});
    results.push_back((*this)[output]);
  }
  std::map<int, int> aliases;
  for (int number = 0; const Port input : module_.inputs) {
    if (input.role == Role::state && changed_state_.contains(input.id)) {
      aliases[static_cast<int>(results.size())] = number;
      module_.outputs.push_back(input);
      results.push_back(tensors_[input.id]);
    }
    ++number;
  }
  module_.code = hlo_.finish(results, aliases);
  return std::move(module_);
}

}  // namespace voxmill::neuron
