#pragma once

// A module is some of a graph's nodes at one static size. Its temporaries are [sequences, rows, columns], padded.

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <span>

#include "backends/device.h"
#include "backends/neuron/hlo.h"

namespace voxmill::neuron {

struct Bucket {
  int sequences = 1;
  std::map<int, int> rows;  // of each sequence, by space
};

enum class Role { rows, lengths, weight, state };

// A parameter or a result. The compiler names them input0, input1, ... and output0, output1, ...
struct Port {
  Role role = Role::rows;
  int id = 0;  // of a space for lengths, and otherwise of a tensor
};

struct Module {
  GraphId graph;
  Bucket bucket;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::string code;  // HLO, or once it is compiled a NEFF

  // Such as "encoder-8x188": its sequences, and the rows of the graph's last space.
  std::string name(const Program& program) const;
};

// Those that these nodes read or write.
std::set<int> spaces_of(const Program& program, std::span<const Node> nodes);

// Of a weight or of state. State has a spare last row, which takes what padding stores.
Shape resident_shape(const Tensor& tensor, Precision precision);
Shape shape_of(Port port, const Bucket& bucket, const Program& program, Precision precision);
std::size_t bytes_of(const Shape& shape);

// All but the code. Tensors go by their names. Reading throws bad_model.
nlohmann::json describe(const Module& module, const Program& program, Precision precision);
Module read_module(const nlohmann::json& description, const Program& program);

}  // namespace voxmill::neuron
