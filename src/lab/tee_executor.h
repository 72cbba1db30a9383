#pragma once

#include <utility>
#include <vector>

#include "graph/backend.h"

namespace voxmill {

// Gives several executors the same inputs and runs them in step. A recognizer that drives it sees the outputs of the
// first, so all of them follow one search.
class TeeExecutor : public Executor {
 public:
  TeeExecutor(const Program& program, std::vector<Executor*> executors)
      : program_(program), executors_(std::move(executors)) {}

  void set_lengths(Space space, std::span<const int> lengths) override {
    for (Executor* executor : executors_) executor->set_lengths(space, lengths);
  }

  void write(Value input, int first_row, std::span<const float> values) override {
    for (Executor* executor : executors_) executor->write(input, first_row, values);
  }

  void write_indices(Value input, std::span<const int> indices) override {
    for (Executor* executor : executors_) executor->write_indices(input, indices);
  }

  void run(GraphId graph) override {
    for (int node = 0; node < std::ssize(program_.graphs[graph.id].nodes); ++node) run_node(graph, node);
  }

  void run_node(GraphId graph, int node) override {
    for (Executor* executor : executors_) executor->run_node(graph, node);
  }

  std::span<const float> read(Value output) override { return executors_.front()->read(output); }

 protected:
  const Program& program_;

 private:
  std::vector<Executor*> executors_;
};

}  // namespace voxmill
