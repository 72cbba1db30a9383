#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "base/kernel_variant.h"
#include "base/thread_team.h"
#include "graph/program.h"

namespace voxmill {

// One replica's memory for a program. Graphs share the arena, so write a graph's inputs, run it and read its outputs
// before turning to another. One thread uses it at a time.
class Executor {
 public:
  virtual ~Executor() = default;

  // It changes no result, and a back end that has no such variants ignores it.
  virtual void use_variant(const KernelVariant& /*variant*/) {}

  // The space's rows are these sequences, end to end.
  virtual void set_lengths(Space space, std::span<const int> lengths) = 0;

  virtual void write(Value input, int first_row, std::span<const float> values) = 0;
  virtual void write_indices(Value input, std::span<const int> indices) = 0;

  // A GPU may still be at work when this returns, and `read` then waits for it.
  virtual void run(GraphId graph) = 0;

  // Runs one stage of a batch's work, such as "encode". A profile times it.
  virtual void run_stage(const char* /*name*/, const std::function<void()>& stage) { stage(); }

  // Waits until the device has done all that it was given.
  virtual void finish() {}

  // Runs the graph to its end, and gives each node's seconds by the device's own clock. Nothing is run or returned by
  // an executor that works on the caller's thread, where run_node can be timed instead.
  virtual std::vector<double> run_timed(GraphId /*graph*/) { return {}; }

  // One step of run(), for checking layer by layer. Between steps, a whole result that a later node reads, or that the
  // last one made, may be read or written.
  virtual void run_node(GraphId graph, int node) = 0;

  // Row by row, and valid until the next write or run.
  virtual std::span<const float> read(Value output) = 0;
};

// A program's weights on a device, shared by its executors. The program must outlive it.
class Backend {
 public:
  virtual ~Backend() = default;

  // Once `stop` is requested, a run throws `cancelled`: on the CPU at its next node, on a GPU at its start.
  virtual std::unique_ptr<Executor> make_executor(ThreadTeam& team, std::stop_token stop) const = 0;
};

}  // namespace voxmill
