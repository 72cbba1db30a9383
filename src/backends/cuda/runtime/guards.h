#pragma once

// Kernels check nothing, and one stray access ends all work on a GPU. So what they rely on is checked on the host.

#include <map>
#include <span>
#include <vector>

#include "backends/cuda/layout.h"
#include "backends/cuda/runtime/row_spaces.h"

namespace voxmill::cuda {

class GraphGuards {
 public:
  using Indices = std::map<int, std::vector<int>>;  // by tensor, as they were last written

  // Throws `unsupported` if a node is beyond the kernels.
  GraphGuards(const Layout& layout, const Graph& graph);

  // Throws `internal` if an index leads outside its table, or a sequence is too long for its attention.
  void check_inputs(const RowSpaces& spaces, const Indices& indices) const;

 private:
  struct IndexRule {
    int indices = 0;  // the tensor
    int rows = 0;     // of the table, unless it has a space
    int space = -1;
    int run = 1;  // rows that are read from each index on

    bool operator==(const IndexRule&) const = default;
  };

  void guard(const Graph& graph, const Node& node);
  void guard_attention(const Node& node, const op::Attention& op);
  void guard_view(const Graph& graph, const Node& node, Value queries, const op::CacheView& view);
  void guard_indices(const Graph& graph, const Node& node, Value table, Value indices, int run = 1);

  const Layout& layout_;
  std::vector<IndexRule> index_rules_;  // each once, though many layers have it
  std::map<int, int> longest_;          // by space
};

}  // namespace voxmill::cuda
