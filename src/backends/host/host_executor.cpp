#include "backends/host/host_executor.h"

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace voxmill {

void HostExecutor::write(Value input, int first_row, std::span<const float> values) {
  const Matrix matrix = memory_[input];
  if (first_row < 0 || std::ssize(values) > (matrix.rows - first_row) * matrix.stride) {
    throw Error(ErrorCode::internal, "too many values for {}", memory_.program()[input].name);
  }
  std::ranges::copy(values, matrix[first_row]);
}

void HostExecutor::write_indices(Value input, std::span<const int> indices) {
  const Matrix matrix = memory_[input];
  if (std::ssize(indices) != matrix.rows) {
    throw Error(ErrorCode::internal, "the wrong number of indices for {}", memory_.program()[input].name);
  }
  std::ranges::transform(indices, matrix.data, [](int index) { return std::bit_cast<float>(index); });
}

void HostExecutor::run(GraphId graph) {
  for (int node = 0; node < std::ssize(memory_.program().graphs[graph.id].nodes); ++node) run_node(graph, node);
}

void HostExecutor::run_node(GraphId graph, int node) {
  if (stop_.stop_requested()) throw Error(ErrorCode::cancelled, "cancelled");
  compute(memory_.program().graphs[graph.id].nodes[node]);
}

std::span<const float> HostExecutor::read(Value output) {
  const Matrix matrix = memory_[output];
  return {matrix.data, matrix[matrix.rows]};
}

void HostExecutor::apply(const op::Frame& op, Value result) {
  for (int sequence = 0; sequence < memory_.sequence_count(result); ++sequence) {
    const ConstMatrix samples = memory_.sequence(op.samples, sequence);
    const Matrix frames = memory_.sequence(result, sequence);
    for (int frame = 0; frame < frames.rows; ++frame) {
      const int start = frame * op.hop - frames.columns / 2;
      const int end = std::min(frames.columns, samples.rows - start);
      float* to = frames[frame];
      std::fill_n(to, frames.columns, 0.0F);
      if (start <= 0 && -start < end) to[-start] = samples.data[0];
      for (int at = std::max(0, 1 - start); at < end; ++at) {
        to[at] = samples.data[start + at] - op.preemphasis * samples.data[start + at - 1];
      }
    }
  }
}

float* HostExecutor::indexed_row(Value table, Value indices, int row) const {
  const Matrix matrix = memory_[table];
  const int index = std::bit_cast<int>(*memory_[indices][row]);
  if (index < 0 || index >= matrix.rows) {
    throw Error(ErrorCode::internal, "{} has no row {}", memory_.program()[table].name, index);
  }
  return matrix[index];
}

void HostExecutor::apply(const op::Gather& op, Value result) {
  const Matrix to = memory_[result];
  for (int row = 0; row < to.rows; ++row) std::copy_n(indexed_row(op.table, op.indices, row), to.columns, to[row]);
}

void HostExecutor::apply(const op::Store& op, Value /*result*/) {
  const Matrix from = memory_[op.input];
  for (int row = 0; row < from.rows; ++row)
    std::copy_n(from[row], from.columns, indexed_row(op.state, op.indices, row));
}

Epilogue HostExecutor::epilogue_of(const op::Linear& op) const {
  return {memory_.data(op.bias), op.activation, op.scale, memory_[op.residual]};
}

AttentionHead HostExecutor::head_of(const op::RelativeAttention& op, int sequence, int head) const {
  const int size = op.queries.columns / op.heads;
  const int first = head * size;
  const int positions = memory_.program()[op.positions].rows / op.heads;
  const auto part = [&](Value value) { return memory_.sequence(value.slice(first, size), sequence); };
  if (part(op.keys).rows > positions / 2 + 1) {
    throw Error(ErrorCode::internal, "a sequence is too long for {}", memory_.program()[op.positions].name);
  }
  return {part(op.queries),
          part(op.keys),
          part(op.values),
          memory_.data(op.content_bias) + first,
          memory_.data(op.position_bias) + first,
          head * positions + positions / 2};
}

}  // namespace voxmill
