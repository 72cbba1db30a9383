#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "graph/ops.h"

namespace voxmill {

// A kind of row, such as mel frames. How many there are, and how they divide into sequences, is set before each run.
struct Space {
  int id = -1;
};

struct GraphId {
  int id = -1;
};

// Gives a weight as folded floats, row by row. It is called only when a model is compiled or run by the reference.
using WeightLoader = std::function<std::vector<float>()>;

enum class TensorKind {
  elements,      // a weight that is read as it is
  table,         // a weight whose rows are gathered, which a back end may narrow
  matrix,        // a weight that is multiplied, which a back end may narrow
  float_matrix,  // the same, but it must stay float32
  state,         // starts as zeros, is shared by all graphs and outlives their runs
  cache,         // state that only Store writes and attention reads: each row is keys, then values. It may be narrowed
  temporary,     // inputs and outputs too; it lives in the arena
};

struct Tensor {
  std::string name;
  TensorKind kind = TensorKind::temporary;
  int rows = 0;  // for a temporary, the most that its space holds
  int columns = 0;
  Space space;
  bool is_paired = false;  // a matrix whose activation joins two outputs
  WeightLoader load;
  int heads = 0;  // of a cache

  bool is_weight() const {
    return kind != TensorKind::state && kind != TensorKind::cache && kind != TensorKind::temporary;
  }
};

struct Node {
  std::string name;
  Op op;
  std::vector<Value> reads;
  Value result;
};

struct Graph {
  std::string name;
  std::vector<Value> inputs;
  std::vector<Value> outputs;
  std::vector<Node> nodes;
};

// A model's graphs, which run one at a time.
struct Program {
  std::vector<int> space_capacities;
  std::vector<Tensor> tensors;
  std::vector<Graph> graphs;

  const Tensor& operator[](Value value) const { return tensors[value.tensor]; }
};

// Whether a back end may compute the node in fewer bits. The others work in float32 at every precision.
bool may_narrow(const Program& program, const Node& node);

// Where each temporary and each state lies, in bytes. Temporaries that are never alive together share their place.
// Caches are left to the back end.
struct MemoryPlan {
  static constexpr std::size_t kAlignment = 64;

  std::vector<std::size_t> offsets;  // by tensor: in the arena, or among the states
  std::size_t arena_bytes = 0;
  std::size_t state_bytes = 0;
};

using TensorBytes = std::function<std::size_t(int tensor)>;

MemoryPlan plan_memory(const Program& program, const TensorBytes& bytes_of);

// For dense floats.
MemoryPlan plan_memory(const Program& program);

}  // namespace voxmill
