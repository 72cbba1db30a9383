#include "backends/device.h"

#include <array>

#include "base/ascii.h"

namespace voxmill {

std::string_view name_of(Precision precision) {
  constexpr std::array kNames{"int8", "float32", "bfloat16", "float16"};
  return kNames.at(static_cast<std::size_t>(precision));
}

std::optional<Precision> Device::precision_named(std::string_view wanted) const {
  for (const Precision precision : precisions) {
    if (wanted == name_of(precision)) return precision;
  }
  return std::nullopt;
}

void Device::require_ops(const Program& program) const {
  for (const Graph& graph : program.graphs) {
    for (const Node& node : graph.nodes) {
      if (!is_among(name_of(node.op), lacked_ops)) continue;
      throw Error(ErrorCode::unsupported, "{} lacks the op {}, which {} needs; use another device", title,
                  name_of(node.op), node.name);
    }
  }
}

void Device::emit(const NetworkMaker& /*make*/, Precision /*precision*/, const CompileOptions& /*options*/,
                  const std::filesystem::path& /*folder*/, const StepObserver& /*observer*/) const {
  throw Error(ErrorCode::usage, "{} has no modules to emit", title);
}

NumberFormats Device::formats(const Program& program, Precision precision) const {
  NumberFormats formats{std::vector(program.tensors.size(), 4)};
  if (precision == Precision::float32) return formats;
  for (std::size_t at = 0; at < program.tensors.size(); ++at) {
    const TensorKind kind = program.tensors[at].kind;
    formats.bytes[at] = kind == TensorKind::matrix ? 1 : kind == TensorKind::cache ? 2 : 4;
  }
  for (const Graph& graph : program.graphs) {
    for (const Node& node : graph.nodes) {
      if (!may_narrow(program, node)) {
        if (precision == Precision::int8 && is_among(name_of(node.op), "attention subsample"))
          formats.in_int16.insert(&node);
        continue;
      }
      formats.narrowed.insert(&node);
      if (is_among(name_of(node.op), "linear attention conv2d")) formats.quantized.insert(&node);
    }
  }
  return formats;
}

}  // namespace voxmill
