#include "backends/cuda/layout.h"

#include <algorithm>

#include "graph/program.h"

namespace voxmill::cuda {
namespace {

int padded(int count) { return round_up(count, kAlignedColumns); }

// Whether the node loses nothing more if this operand is narrow already.
bool takes_narrow(const Program& program, const Node& node, Value operand) {
  if (const auto* linear = std::get_if<op::Linear>(&node.op)) {
    return operand.tensor != linear->residual.tensor && program[linear->weight].kind == TensorKind::matrix;
  }
  if (const auto* store = std::get_if<op::Store>(&node.op)) return program[store->state].kind == TensorKind::cache;
  return std::holds_alternative<op::Attention>(node.op) || std::holds_alternative<op::CachedAttention>(node.op) ||
         std::holds_alternative<op::AttentionScores>(node.op) || std::holds_alternative<op::DepthwiseConv1d>(node.op);
}

}  // namespace

Format format_of(Precision precision) {
  if (precision == Precision::bfloat16) return Format::bfloat16;
  return precision == Precision::float16 ? Format::float16 : Format::float32;
}

Layout::Layout(const Program& program, Format narrow) : program_(program), narrow_(narrow) {
  for (const Tensor& tensor : program.tensors) {
    const TensorKind kind = tensor.kind;
    const bool is_quantized = kind == TensorKind::matrix || kind == TensorKind::table || kind == TensorKind::cache;
    const bool is_multiplied = kind == TensorKind::matrix || kind == TensorKind::float_matrix;
    places_.push_back({is_quantized ? narrow : Format::float32, padded(tensor.columns),
                       is_multiplied ? padded(tensor.rows) : tensor.rows});
  }
  for (const Graph& graph : program.graphs) {
    choose_temporaries(graph);
    for (const Node& node : graph.nodes) choose_weights(node);
  }
  assign_offsets();
}

void Layout::choose_temporaries(const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (node.result) places_[node.result.tensor].format = narrow_;
    for (const Value operand : node.reads) {
      if (program_[operand].kind != TensorKind::temporary || takes_narrow(program_, node, operand)) continue;
      places_[operand.tensor].format = Format::float32;
    }
  }
  // The host's own are dense floats, so that each is one plain copy.
  for (const std::vector<Value>* ends : {&graph.inputs, &graph.outputs}) {
    for (const Value value : *ends) places_[value.tensor] = {Format::float32, value.columns, program_[value].rows};
  }
}

void Layout::choose_weights(const Node& node) {
  if (const auto* linear = std::get_if<op::Linear>(&node.op)) {
    // The epilogue adds a bias of the result's format, after it has scaled the product.
    if (!linear->bias || !plan_of(*linear, node.result).is_fused) return;
    places_[linear->bias.tensor].format = (*this)[node.result].format;
    places_[linear->bias.tensor].scale = linear->scale;
  } else if (const auto* subsample = std::get_if<op::Subsample>(&node.op)) {
    for (const op::Subsample::Stage& stage : subsample->stages) {
      places_[stage.pointwise.tensor].format = places_[stage.pointwise_bias.tensor].format = narrow_;
    }
  } else if (const auto* attention = std::get_if<op::Attention>(&node.op)) {
    if (!attention->positions || !is_fused(*attention)) return;
    places_[attention->positions.tensor] = {narrow_, kWidestFusedHead, program_[attention->positions].rows,
                                            kPositionMargin};
  }
}

bool Layout::is_aligned(Value value) const {
  return (*this)[value].stride % kAlignedColumns == 0 && value.first_column % kAlignedColumns == 0;
}

ProductPlan Layout::plan_of(const op::Linear& op, Value result) const {
  const Placement& weight = (*this)[op.weight];
  const Format format = (*this)[result].format;
  const int rows = program_[result].rows;
  ProductPlan plan{.packs_input = (*this)[op.input].format != weight.format || !is_aligned(op.input)};
  if (plan.packs_input) plan.packed = {weight.format, weight.stride, rows};

  // A result is the weight's format or float32. It is padded as the weight is, but a residual may be a slice.
  const bool fits = is_aligned(result) && (format == weight.format || format == Format::float32);
  const bool adds = !op.residual || (is_aligned(op.residual) && format == Format::float32 &&
                                     (*this)[op.residual].format == format && result.columns == weight.rows);
  // The epilogue's GELU is the one by tanh, whose error hides only in the rounding of bfloat16.
  const bool activates =
      op.activation == Activation::relu || (op.activation == Activation::gelu && format == Format::bfloat16);
  plan.is_fused = fits && (op.activation == Activation::none ? adds : activates && !op.residual && op.scale == 1);
  if (!plan.is_fused) {
    plan.raw = {.format = format == weight.format ? format : Format::float32,
                .stride = weight.rows,
                .rows = rows,
                .offset = aligned_bytes(plan.packed)};
  }
  return plan;
}

Placement Layout::image_of(const op::Subsample& op, Value result) const {
  const int later_stages = static_cast<int>(op.stages.size()) - 1;
  return {narrow_, padded(op.bias.columns), (program_[result].rows << later_stages) * halved(op.input.columns, 2)};
}

bool Layout::is_fused(const op::Attention& op) const {
  return narrow_ != Format::float32 && op.queries.columns / op.heads <= kWidestFusedHead;
}

bool Layout::narrows(const Node& node) const {
  const auto is_quantized = [&](Value value) { return value && (*this)[value].format != Format::float32; };
  return may_narrow(program_, node) || std::holds_alternative<op::Attention>(node.op) ||
         std::holds_alternative<op::Subsample>(node.op) || is_quantized(node.result) ||
         std::ranges::any_of(node.reads, is_quantized);
}

std::size_t Layout::scratch_bytes(const Node& node) const {
  if (const auto* linear = std::get_if<op::Linear>(&node.op)) {
    const ProductPlan plan = plan_of(*linear, node.result);
    return aligned_bytes(plan.packed) + aligned_bytes(plan.raw);
  }
  const auto* subsample = std::get_if<op::Subsample>(&node.op);
  return subsample != nullptr && !subsample->stages.empty() ? 2 * aligned_bytes(image_of(*subsample, node.result)) : 0;
}

void Layout::assign_offsets() {
  const MemoryPlan plan = plan_memory(program_, [&](int tensor) { return aligned_bytes(places_[tensor]); });
  state_offset_ = scratch_offset_ = plan.arena_bytes;
  for (const Graph& graph : program_.graphs) {
    for (const Node& node : graph.nodes) state_offset_ = std::max(state_offset_, scratch_offset_ + scratch_bytes(node));
  }
  replica_bytes_ = cache_offset_ = state_offset_ + plan.state_bytes;
  for (std::size_t id = 0; id < places_.size(); ++id) {
    const TensorKind kind = program_.tensors[id].kind;
    Placement& place = places_[id];
    if (kind == TensorKind::temporary || kind == TensorKind::state) {
      place.offset = plan.offsets[id] + (kind == TensorKind::state ? state_offset_ : 0);
      continue;
    }
    std::size_t& end = kind == TensorKind::cache ? replica_bytes_ : weight_bytes_;
    place.offset = end + place.margin * place.row_bytes();
    end += aligned_bytes(place);
  }
}

}  // namespace voxmill::cuda
