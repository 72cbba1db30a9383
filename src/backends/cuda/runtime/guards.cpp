#include "backends/cuda/runtime/guards.h"

#include <algorithm>

#include "base/error.h"

namespace voxmill::cuda {
namespace {

void require_kernel(bool exists, const Node& node, std::string_view what) {
  if (exists) return;
  throw Error(ErrorCode::unsupported, "the CUDA back end cannot run {}: it has no kernel for {}; use --device cpu",
              node.name, what);
}

void require_head(int size, const Node& node) {
  require_kernel(size <= kWidestHead, node, fmt::format("heads wider than {}", kWidestHead));
}

}  // namespace

GraphGuards::GraphGuards(const Layout& layout, const Graph& graph) : layout_(layout) {
  for (const Node& node : graph.nodes) guard(graph, node);
}

void GraphGuards::guard(const Graph& graph, const Node& node) {
  if (const auto* gather = std::get_if<op::Gather>(&node.op)) {
    guard_indices(graph, node, gather->table, gather->indices);
  } else if (const auto* store = std::get_if<op::Store>(&node.op)) {
    guard_indices(graph, node, store->state, store->indices);
  } else if (const auto* select = std::get_if<op::Select>(&node.op)) {
    if (select->masks) guard_indices(graph, node, select->masks, select->mask_rows);
  } else if (const auto* cached = std::get_if<op::CachedAttention>(&node.op)) {
    guard_view(graph, node, cached->queries, cached->view);
  } else if (const auto* scores = std::get_if<op::AttentionScores>(&node.op)) {
    guard_view(graph, node, scores->queries, scores->view);
  } else if (const auto* attention = std::get_if<op::Attention>(&node.op)) {
    guard_attention(node, *attention);
  } else if (const auto* subsample = std::get_if<op::Subsample>(&node.op)) {
    require_kernel(!subsample->stages.empty(), node, "subsampling by one convolution alone");
  }
}

void GraphGuards::guard_attention(const Node& node, const op::Attention& op) {
  const Program& program = layout_.program();
  require_head(op.queries.columns / op.heads, node);
  int& longest = longest_.try_emplace(program[op.queries].space.id, program[op.queries].rows).first->second;
  if (!layout_.is_fused(op)) longest = std::min(longest, kMostKeys);
  if (op.positions) longest = std::min(longest, program[op.positions].rows / op.heads / 2 + 1);
}

void GraphGuards::guard_view(const Graph& graph, const Node& node, Value queries, const op::CacheView& view) {
  require_head(queries.columns / layout_.program()[view.cache].heads, node);
  require_kernel(view.cache_indices.columns <= kMostKeys / view.run, node, fmt::format("more than {} keys", kMostKeys));
  guard_indices(graph, node, view.cache, view.cache_indices, view.run);
}

void GraphGuards::guard_indices(const Graph& graph, const Node& node, Value table, Value indices, int run) {
  const auto is_it = [&](Value input) { return input.tensor == indices.tensor && input.columns == indices.columns; };
  require_kernel(std::ranges::any_of(graph.inputs, is_it), node, "indices that are not a whole input");
  const Tensor& tensor = layout_.program()[table];
  const IndexRule rule{indices.tensor, tensor.rows, tensor.space.id, run};
  if (std::ranges::count(index_rules_, rule) == 0) index_rules_.push_back(rule);
}

void GraphGuards::check_inputs(const RowSpaces& spaces, const Indices& indices) const {
  for (const auto& [space, longest] : longest_) {
    if (spaces.longest({space}) > longest) {
      throw Error(ErrorCode::internal, "a sequence is longer than the {} rows that attention takes", longest);
    }
  }
  for (const IndexRule& rule : index_rules_) {
    const Tensor& tensor = layout_.program().tensors[rule.indices];
    const std::ptrdiff_t count = std::ptrdiff_t{spaces.rows(tensor.space)} * tensor.columns;
    if (count == 0) continue;
    const auto written = indices.find(rule.indices);
    if (written == indices.end() || std::ssize(written->second) != count) {
      throw Error(ErrorCode::internal, "the wrong number of indices for {}", tensor.name);
    }
    const int last = (rule.space >= 0 ? spaces.rows({rule.space}) : rule.rows) - rule.run;
    for (auto row = written->second.begin(); row != written->second.end(); row += tensor.columns) {
      // After its first place, a row of them may end early.
      const auto end = std::find(row + 1, row + tensor.columns, -1);
      const auto stray = std::find_if(row, end, [&](int index) { return index < 0 || index > last; });
      if (stray != end) throw Error(ErrorCode::internal, "the index {} in {} leads nowhere", *stray, tensor.name);
    }
  }
}

}  // namespace voxmill::cuda
