#include "backends/neuron/module.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace voxmill::neuron {
namespace {

constexpr std::array<std::string_view, 4> kRoleNames{"rows", "lengths", "weight", "state"};

// Indices travel as the floats do, four bytes each.
bool holds_indices(const Program& program, int tensor) {
  const auto indices_of = [](const auto& op) {
    if constexpr (requires { op.indices; }) return op.indices;
    if constexpr (requires { op.view; }) return op.view.cache_indices;
    if constexpr (requires { op.mask_rows; }) return op.mask_rows;
    return Value{};
  };
  return std::ranges::any_of(program.graphs, [&](const Graph& graph) {
    return std::ranges::any_of(graph.nodes,
                               [&](const Node& node) { return std::visit(indices_of, node.op).tensor == tensor; });
  });
}

template <typename Range, typename... Projection>
int place_of(const std::string& name, const Range& range, Projection... projection) {
  const auto found = std::ranges::find(range, name, projection...);
  if (found == range.end())
    throw Error(ErrorCode::bad_model, "its modules name an unknown {:.80}; compile it again", name);
  return static_cast<int>(found - range.begin());
}

// `own` are the graph's inputs or outputs, whose names other graphs may use too.
Port read_port(const nlohmann::json& port, const Program& program, const std::vector<Value>& own) {
  const auto role = static_cast<Role>(place_of(port.at("role"), kRoleNames));
  if (role == Role::lengths) return {role, port.at("space")};
  if (role != Role::rows) return {role, place_of(port.at("tensor"), program.tensors, &Tensor::name)};
  return {role, own[place_of(port.at("tensor"), own, [&](Value value) { return program[value].name; })].tensor};
}

}  // namespace

std::string Module::name(const Program& program) const {
  return fmt::format("{}-{}x{}", program.graphs[graph.id].name, bucket.sequences, bucket.rows.rbegin()->second);
}

std::set<int> spaces_of(const Program& program, std::span<const Node> nodes) {
  std::set<int> spaces;
  for (const Node& node : nodes) {
    for (const Value value : node.reads) spaces.insert(program[value].space.id);
    if (node.result) spaces.insert(program[node.result].space.id);
  }
  spaces.erase(Space{}.id);
  return spaces;
}

Shape resident_shape(const Tensor& tensor, Precision precision) {
  const bool is_quantized =
      precision == Precision::bfloat16 &&
      (tensor.kind == TensorKind::matrix || tensor.kind == TensorKind::table || tensor.kind == TensorKind::cache);
  return {is_quantized ? Type::bf16 : Type::f32, {tensor.rows + (tensor.is_weight() ? 0 : 1), tensor.columns}};
}

Shape shape_of(Port port, const Bucket& bucket, const Program& program, Precision precision) {
  if (port.role == Role::lengths) return {Type::s32, {bucket.sequences}};
  const Tensor& tensor = program.tensors[port.id];
  if (port.role != Role::rows) return resident_shape(tensor, precision);
  return {holds_indices(program, port.id) ? Type::s32 : Type::f32,
          {bucket.sequences, bucket.rows.at(tensor.space.id), tensor.columns}};
}

std::size_t bytes_of(const Shape& shape) {
  std::size_t bytes = shape.type == Type::bf16 ? 2 : 4;
  for (const int size : shape.dims) bytes *= size;
  return bytes;
}

nlohmann::json describe(const Module& module, const Program& program, Precision precision) {
  const auto described = [&](const std::vector<Port>& ports) {
    nlohmann::json list = nlohmann::json::array();
    for (const Port port : ports) {
      const Shape shape = shape_of(port, module.bucket, program, precision);
      nlohmann::json entry{{"role", kRoleNames[static_cast<int>(port.role)]},
                           {"type", shape.type == Type::s32   ? "int32"
                                    : shape.type == Type::f32 ? "float32"
                                                              : "bfloat16"},
                           {"shape", shape.dims}};
      if (port.role != Role::lengths) entry["tensor"] = program.tensors[port.id].name;
      if (port.role == Role::lengths) entry["space"] = port.id;
      if (port.role == Role::rows) entry["space"] = program.tensors[port.id].space.id;
      list.push_back(std::move(entry));
    }
    return list;
  };
  return {{"name", module.name(program)},         {"graph", program.graphs[module.graph.id].name},
          {"sequences", module.bucket.sequences}, {"rows", module.bucket.rows},
          {"inputs", described(module.inputs)},   {"outputs", described(module.outputs)}};
}

Module read_module(const nlohmann::json& description, const Program& program) {
  Module module{{place_of(description.at("graph"), program.graphs, &Graph::name)},
                {description.at("sequences"), description.at("rows")}};
  const Graph& graph = program.graphs[module.graph.id];
  for (const auto& port : description.at("inputs")) module.inputs.push_back(read_port(port, program, graph.inputs));
  for (const auto& port : description.at("outputs")) module.outputs.push_back(read_port(port, program, graph.outputs));
  const auto has_rows = [&](int space) { return module.bucket.rows.contains(space) && module.bucket.rows[space] > 0; };
  if (module.bucket.sequences < 1 || !std::ranges::all_of(spaces_of(program, graph.nodes), has_rows)) {
    throw Error(ErrorCode::bad_model, "its module for {} has the wrong sizes; compile it again", graph.name);
  }
  return module;
}

}  // namespace voxmill::neuron
