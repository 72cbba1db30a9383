#include "graph/program.h"

#include <algorithm>
#include <map>

namespace voxmill {
namespace {

// Takes the lowest gap that fits, which keeps a graph's values on few pages.
void plan_graph(const Graph& graph, const TensorBytes& bytes_of, MemoryPlan& plan) {
  std::map<int, std::size_t> last_read;
  for (std::size_t step = 0; step < graph.nodes.size(); ++step) {
    for (const Value value : graph.nodes[step].reads) last_read[value.tensor] = step;
  }
  for (const Value value : graph.outputs) last_read[value.tensor] = graph.nodes.size();

  std::map<std::size_t, int> alive;  // by offset
  const auto place = [&](Value value) {
    const std::size_t bytes = bytes_of(value.tensor);
    std::size_t offset = 0;
    for (const auto& [start, tensor] : alive) {
      if (offset + bytes <= start) break;
      offset = start + bytes_of(tensor);
    }
    alive[offset] = value.tensor;
    plan.offsets[value.tensor] = offset;
    plan.arena_bytes = std::max(plan.arena_bytes, offset + bytes);
  };

  for (const Value value : graph.inputs) place(value);
  for (std::size_t step = 0; step < graph.nodes.size(); ++step) {
    if (graph.nodes[step].result) place(graph.nodes[step].result);
    std::erase_if(alive, [&](const auto& entry) { return last_read[entry.second] <= step; });
  }
}

}  // namespace

bool may_narrow(const Program& program, const Node& node) {
  if (const auto* linear = std::get_if<op::Linear>(&node.op)) return program[linear->weight].kind == TensorKind::matrix;
  if (const auto* gather = std::get_if<op::Gather>(&node.op)) return program[gather->table].kind == TensorKind::table;
  if (const auto* attention = std::get_if<op::Attention>(&node.op)) return !attention->keep_float;
  if (const auto* conv = std::get_if<op::Conv2d>(&node.op)) return !conv->shape.keep_float;
  return std::holds_alternative<op::CachedAttention>(node.op) || std::holds_alternative<op::AttentionScores>(node.op);
}

MemoryPlan plan_memory(const Program& program, const TensorBytes& bytes_of) {
  MemoryPlan plan{.offsets = std::vector<std::size_t>(program.tensors.size())};
  for (const Graph& graph : program.graphs) plan_graph(graph, bytes_of, plan);
  for (int id = 0; id < std::ssize(program.tensors); ++id) {
    if (program.tensors[id].kind != TensorKind::state) continue;
    plan.offsets[id] = plan.state_bytes;
    plan.state_bytes += bytes_of(id);
  }
  return plan;
}

MemoryPlan plan_memory(const Program& program) {
  return plan_memory(program, [&](int id) {
    return round_up(sizeof(float) * program.tensors[id].rows * program.tensors[id].columns, MemoryPlan::kAlignment);
  });
}

}  // namespace voxmill
