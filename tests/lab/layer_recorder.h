#pragma once

#include <map>

#include "lab/tee_executor.h"

namespace voxmill {

struct Activations {
  int columns = 1;
  std::vector<float> values;  // of all its runs, end to end
};

class LayerRecorder final : public TeeExecutor {
 public:
  using TeeExecutor::TeeExecutor;

  void run_node(GraphId graph, int node) override {
    TeeExecutor::run_node(graph, node);
    const Node& step = program_.graphs[graph.id].nodes[node];
    const std::span<const float> result = step.result ? read(step.result) : std::span<const float>();
    if (result.empty()) return;
    Activations& layer = layers[step.name];
    layer.columns = step.result.columns;
    layer.values.insert(layer.values.end(), result.begin(), result.end());
  }

  std::map<std::string, Activations> layers;
};

}  // namespace voxmill
