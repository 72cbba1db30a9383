#pragma once

#include <optional>
#include <stop_token>

#include "backends/cuda/runtime/guards.h"
#include "backends/cuda/runtime/node_launcher.h"
#include "backends/cuda/runtime/replayer.h"
#include "graph/backend.h"

namespace voxmill::cuda {

struct WeightsOnGpu {
  int gpu = 0;
  DeviceMemory memory;
};

// A replica's stream and memory. Writes and runs only queue work. The host waits once for a run, when it first reads.
class CudaExecutor final : public Executor {
 public:
  // The weights' GPU must be the current one. `guards` has one for each graph.
  CudaExecutor(const Layout& layout, std::span<const GraphGuards> guards, std::shared_ptr<const WeightsOnGpu> weights,
               std::stop_token stop);
  ~CudaExecutor() override;

  void set_lengths(Space space, std::span<const int> lengths) override;
  void write(Value input, int first_row, std::span<const float> values) override;
  void write_indices(Value input, std::span<const int> indices) override;
  void run(GraphId graph) override;
  void run_node(GraphId graph, int node) override;
  std::vector<double> run_timed(GraphId graph) override;
  void finish() override;
  std::span<const float> read(Value output) override;

 private:
  void begin_work();
  void begin_run(GraphId graph);
  void queue_outputs(const Graph& graph);
  std::span<const float> fetch(Value value);
  std::byte* address(Value value) const { return static_cast<std::byte*>(launcher_.view(value).data); }
  int rows_of(Value value) const { return spaces_.rows(program_[value].space); }

  std::optional<KeptGpu> kept_gpu_;  // while the rest is destroyed
  const Layout& layout_;
  const Program& program_;
  std::span<const GraphGuards> guards_;
  std::shared_ptr<const WeightsOnGpu> weights_;
  std::stop_token stop_;

  Stream stream_;
  DeviceMemory memory_;
  Uploader uploader_;
  RowSpaces spaces_;
  NodeLauncher launcher_;
  Replayer replayer_;

  std::vector<std::vector<Space>> sizing_spaces_;  // by graph: those whose buckets shape its launches
  std::vector<int> buckets_;
  GraphGuards::Indices indices_;
  std::vector<Event> marks_;  // between the nodes of a timed run

  // A run ends by copying its outputs to pinned memory. Anything else is fetched when it is read.
  struct Mirror {
    int graph = 0;
    std::size_t offset = 0;
  };
  std::map<int, Mirror> mirrors_;  // by tensor
  PinnedMemory mirror_memory_;
  int mirrored_graph_ = -1;
  std::map<int, std::vector<float>> fetched_;  // by tensor
  bool is_idle_ = false;
};

}  // namespace voxmill::cuda
