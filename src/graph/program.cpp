#include "graph/program.h"

namespace voxmill {

bool may_narrow(const Program& program, const Node& node) {
  if (const auto* linear = std::get_if<op::Linear>(&node.op)) return program[linear->weight].kind == TensorKind::matrix;
  if (const auto* gather = std::get_if<op::Gather>(&node.op)) return program[gather->table].kind == TensorKind::table;
  if (const auto* attention = std::get_if<op::Attention>(&node.op)) return !attention->keep_float;
  return std::holds_alternative<op::CachedAttention>(node.op) || std::holds_alternative<op::AttentionScores>(node.op);
}

}  // namespace voxmill
