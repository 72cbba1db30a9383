#pragma once

#include "backends/neuron/arrays.h"
#include "backends/neuron/module.h"

namespace voxmill::neuron {

// The whole graph as HLO, or one node, whose result is then the output.
Module lower_graph(const Program& program, Precision precision, GraphId graph, const Bucket& bucket);
Module lower_node(const Program& program, Precision precision, GraphId graph, int node, const Bucket& bucket);

// A module in the making, as its ops see it. What they read and no earlier node made becomes a parameter.
class Lowering {
 public:
  Lowering(const Program& program, Precision precision, GraphId graph, const Bucket& bucket)
      : program_(program), precision_(precision), module_{graph, bucket} {}

  Module finish(std::span<const Node> nodes, std::span<const Value> outputs) &&;

  const Program& program() const { return program_; }

  // What the present node's products multiply in.
  Type operands() const { return operands_; }

  Array operator[](Value value);
  void replace_state(Value state, const Array& array);

  // Of each sequence in the value's space: the rows with their padding, and [sequences, 1, 1] without.
  int padded_rows(Value value) const { return module_.bucket.rows.at(program_[value].space.id); }
  Array lengths(Value value);

 private:
  Array parameter(Port port);

  const Program& program_;
  Precision precision_;
  Module module_;
  Hlo hlo_;
  Type operands_ = Type::f32;
  std::map<int, Array> tensors_;
  std::map<int, Array> lengths_;
  std::set<int> changed_state_;
};

// The node's result. Its padding may hold any finite numbers, so an op that looks at other rows masks them.
Array lower_op(Lowering& in, const Node& node);

}  // namespace voxmill::neuron
