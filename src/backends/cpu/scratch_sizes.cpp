#include "backends/cpu/scratch_sizes.h"

#include <algorithm>

#include "backends/cpu/convolver.h"
#include "backends/cpu/int8_attention.h"
#include "backends/cpu/subsampler.h"

namespace voxmill {
namespace {

std::size_t thread_floats_of(const Program& program, const Op& op) {
  if (const auto* linear = std::get_if<op::Linear>(&op)) return kernels::padded_depth(linear->input.columns);
  if (const auto* subsample = std::get_if<op::Subsample>(&op)) return Subsampler::scratch_floats(*subsample);
  if (const auto* conv = std::get_if<op::Conv2d>(&op)) return Convolver::scratch_floats(*conv);
  if (const auto* select = std::get_if<op::Select>(&op)) return select->logits.columns;
  if (const auto* cached = std::get_if<op::CachedAttention>(&op)) {
    return round_up(cached->view.cache_indices.columns * cached->view.run, 16);
  }
  if (const auto* attention = std::get_if<op::Attention>(&op)) {
    const int length = program[attention->keys].rows;
    const int size = attention->keys.columns / attention->heads;
    return std::max(kernels::attention_scratch_floats(length, size), int8_attention_scratch_floats(length, size));
  }
  return 0;
}

}  // namespace

ScratchSizes scratch_sizes_of(const Program& program) {
  ScratchSizes sizes;
  for (const Graph& graph : program.graphs) {
    for (const Node& node : graph.nodes) {
      sizes.thread_floats = std::max(sizes.thread_floats, thread_floats_of(program, node.op));
      if (const auto* linear = std::get_if<op::Linear>(&node.op)) {
        const std::size_t rows = std::min(KernelVariant::kMostSlabRows, program[linear->input].rows);
        sizes.quantized_bytes =
            std::max(sizes.quantized_bytes, rows * kernels::QuantizedRows::stride_for(linear->input.columns));
      }
    }
  }
  return sizes;
}

}  // namespace voxmill
