#pragma once

#include "backends/cuda/layout.h"
#include "backends/cuda/runtime/multiplier.h"
#include "backends/cuda/runtime/row_spaces.h"

namespace voxmill::cuda {

// The space whose rows a node works through.
Space space_of(const Program& program, const Node& node);

// Queues the kernels and products of a node. What it queues depends on the bucket of the node's space and on nothing
// else that changes, so it can be captured.
class NodeLauncher {
 public:
  NodeLauncher(const Layout& layout, std::byte* weights, std::byte* replica, const RowSpaces& spaces)
      : layout_(layout), program_(layout.program()), weights_(weights), replica_(replica), spaces_(spaces) {}

  void queue_node(const Node& node);

  // An absent value gives an absent view.
  View view(Value value) const;

 private:
  // An op that lacks its function here does not compile.
  void apply(const op::Frame& op, Value result);
  void apply(const op::Linear& op, Value result);
  void apply(const op::Normalize& op, Value result);
  void apply(const op::Floor& op, Value result);
  void apply(const op::Subsample& op, Value result);
  void apply(const op::LayerNorm& op, Value result);
  void apply(const op::Attention& op, Value result);
  void apply(const op::CachedAttention& op, Value result);
  void apply(const op::AttentionScores& op, Value result);
  void apply(const op::DepthwiseConv1d& op, Value result);
  void apply(const op::Gather& op, Value result);
  void apply(const op::Store& op, Value result);
  void apply(const op::LstmCell& op, Value result);
  void apply(const op::AddRelu& op, Value result);
  void apply(const op::Select& op, Value result);
  static void apply(const op::HostOnly auto& /*op*/, Value /*result*/) {
    throw Error(ErrorCode::internal, "a GPU lacks this op");
  }

  // Without its epilogue if need be, which a kernel of ours then does.
  void multiply(const Product& product);

  template <typename Job>
  void start(const Job& job) const {
    check(queue(launch_, job), "launching a kernel");
  }

  View scratch(const Placement& place, int columns) const;
  Sequences sequences(Value value) const { return spaces_.launch(program_[value].space).sequences; }

  const Layout& layout_;
  const Program& program_;
  std::byte* weights_;
  std::byte* replica_;
  const RowSpaces& spaces_;
  Multiplier multiplier_;
  Launch launch_;  // of the node in hand
};

}  // namespace voxmill::cuda
