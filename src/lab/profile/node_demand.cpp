#include "lab/profile/node_demand.h"

#include <algorithm>

#include "backends/cpu/cpu_backend.h"

namespace voxmill {
namespace {

// For each row of the input.
double subsample_operations(const op::Subsample& op) {
  constexpr double kTaps = 9;
  const double channels = op.taps.columns;
  double products = 0;
  for (int layer = 1; layer <= std::ssize(op.stages) + 1; ++layer) {
    const double places = halved(op.input.columns, layer) / static_cast<double>(1 << layer);
    products += places * channels * (layer == 1 ? kTaps : kTaps + channels);
  }
  return 2 * products;
}

}  // namespace

Demand& Demand::operator+=(const Demand& other) {
  operations += other.operations;
  weight_bytes += other.weight_bytes;
  value_bytes += other.value_bytes;
  rows += other.rows;
  return *this;
}

DemandCounter::DemandCounter(const Program& program, const Device& device, Precision precision)
    : program_(program),
      precision_(precision),
      formats_(device.formats(program, precision)),
      extents_(program.space_capacities.size()),
      listed_(program.tensors.size()) {}

void DemandCounter::set_lengths(Space space, std::span<const int> lengths) {
  Extent& extent = extents_[space.id] = {};
  for (const double length : lengths) {
    extent.rows += length;
    extent.pairs += length * length;
  }
}

void DemandCounter::note_indices(Value input, std::span<const int> indices) {
  listed_[input.tensor] = static_cast<double>(std::ssize(indices) - std::ranges::count(indices, -1));
}

bool DemandCounter::is_in_int16(const Node& node) const {
  return formats_.in_int16.contains(&node) && chosen_kernels().int16 != nullptr;
}

std::string DemandCounter::kernel_name(const Node& node) const {
  const std::string name(name_of(node.op));
  return is_quantized(node) ? name + '_' + std::string(name_of(precision_)) : name;
}

double DemandCounter::bytes_of(Value value) const {
  if (!value || program_[value].kind != TensorKind::temporary) return 0;
  return extent_of(value).rows * value.columns * number_size(value);
}

// Each query multiplies `columns` values of every row that it sees.
Demand DemandCounter::cached(const op::CacheView& view, double columns) const {
  const double values = listed_[view.cache_indices.tensor] * view.run * columns;
  return {.operations = 2 * values, .weight_bytes = values * number_size(view.cache)};
}

Demand DemandCounter::demand_of(const Node& node) const {
  const auto* store = std::get_if<op::Store>(&node.op);
  const Value made = store != nullptr ? store->input : node.result;
  const double rows = extent_of(made).rows;
  Demand demand{.operations = rows * made.columns};
  if (const auto* linear = std::get_if<op::Linear>(&node.op)) {
    const double weights = static_cast<double>(program_[linear->weight].rows) * linear->input.columns;
    demand = {.operations = 2 * rows * weights, .weight_bytes = rows > 0 ? weights * number_size(linear->weight) : 0};
  } else if (const auto* attention = std::get_if<op::Attention>(&node.op)) {
    demand.operations = (attention->positions ? 6 : 4) * extent_of(made).pairs * made.columns;
  } else if (const auto* past = std::get_if<op::CachedAttention>(&node.op)) {
    demand = cached(past->view, 2.0 * made.columns);
  } else if (const auto* scores = std::get_if<op::AttentionScores>(&node.op)) {
    const int head_size = scores->queries.columns / program_[scores->view.cache].heads;
    demand = cached(scores->view, static_cast<double>(scores->heads.size()) * head_size);
  } else if (const auto* subsample = std::get_if<op::Subsample>(&node.op)) {
    demand.operations = extent_of(subsample->input).rows * subsample_operations(*subsample);
  } else if (const auto* conv = std::get_if<op::DepthwiseConv1d>(&node.op)) {
    demand.operations *= 2 * program_[conv->taps].rows;
  } else if (const auto* dense = std::get_if<op::Conv2d>(&node.op)) {
    demand.operations *= 2 * dense->weight.columns;
  }
  demand.rows = rows;
  demand.value_bytes = bytes_of(made);
  for (const Value read : node.reads) demand.value_bytes += bytes_of(read);
  return demand;
}

}  // namespace voxmill
