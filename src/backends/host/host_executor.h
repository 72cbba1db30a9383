#pragma once

#include "backends/host/host_memory.h"
#include "graph/backend.h"

namespace voxmill {

// What the back ends that work in main memory share: the arena, the loop over nodes, and the ops that do little but
// move rows.
class HostExecutor : public Executor {
 public:
  HostExecutor(HostMemory memory, ThreadTeam& team, std::stop_token stop)
      : memory_(std::move(memory)), team_(team), stop_(std::move(stop)) {}

  void set_lengths(Space space, std::span<const int> lengths) final { memory_.set_lengths(space, lengths); }
  void write(Value input, int first_row, std::span<const float> values) final;
  void write_indices(Value input, std::span<const int> indices) final;
  void run(GraphId graph) final;
  void run_node(GraphId graph, int node) final;
  std::span<const float> read(Value output) final;

 protected:
  virtual void compute(const Node& node) = 0;
  virtual void read_row(Value table, int row, float* to) const;
  virtual void write_cache_row(Value cache, int row, const float* from) = 0;

  void apply(const op::Frame& op, Value result);
  void apply(const op::Floor& op, Value result);
  void apply(const op::Gather& op, Value result);
  void apply(const op::Store& op, Value result);
  void apply(const op::Center& op, Value result);
  void apply(const op::Pool& op, Value result);
  void apply(const op::GatedTaps& op, Value result);

  Epilogue epilogue_of(const op::Linear& op) const;
  AttentionHead head_of(const op::Attention& op, int sequence, int head) const;

  // Both throw if an index lies outside the table or the cache.
  int index_at(Value table, Value indices, int row) const;
  int run_count(const op::CacheView& view, int row) const;

  HostMemory memory_;
  ThreadTeam& team_;

 private:
  std::stop_token stop_;
};

}  // namespace voxmill
