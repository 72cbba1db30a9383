#include "backends/host/host_executor.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>

#include "base/error.h"

namespace voxmill {
namespace {

constexpr int kStoredRowsPerTask = 128;

void write_frame(ConstMatrix input, const op::Framing& framing, int frame, float* to) {
  const int start = frame * framing.hop - framing.size / 2;
  const std::ptrdiff_t width = input.columns;
  const auto emphasised = [&](std::ptrdiff_t at) {
    return input.data[at] - framing.preemphasis * input.data[at - width];
  };
  if (start > 0 && start + framing.size <= input.rows) {
    for (std::ptrdiff_t at = 0; at < framing.size * width; ++at) to[at] = emphasised(start * width + at);
    return;
  }
  for (int step = 0; step < framing.size; ++step) {
    int row = start + step;
    if (framing.mirrors) row = row < input.rows ? std::abs(row) : 2 * (input.rows - 1) - row;
    for (int c = 0; c < width; ++c) {
      // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a result is never absent
      *to++ = row < 0 || row >= input.rows ? 0 : row == 0 ? input.data[c] : emphasised(row * width + c);
    }
  }
}

}  // namespace

void HostExecutor::write(Value input, int first_row, std::span<const float> values) {
  const Matrix matrix = memory_[input];
  if (first_row < 0 || std::ssize(values) > (matrix.rows - first_row) * matrix.stride) {
    throw Error(ErrorCode::internal, "too many values for {}", memory_.program()[input].name);
  }
  std::ranges::copy(values, matrix[first_row]);
}

void HostExecutor::write_indices(Value input, std::span<const int> indices) {
  const Matrix matrix = memory_[input];
  if (std::ssize(indices) != std::ptrdiff_t{matrix.rows} * matrix.columns) {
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
  team_.run_ranges(memory_[result].rows, 1, [&](int first_row, int end_row) {
    memory_.for_each_part(result, first_row, end_row, [&](int sequence, int first, int end) {
      const ConstMatrix input = memory_.sequence(op.input, sequence);
      const Matrix frames = memory_.sequence(result, sequence);
      for (int frame = first; frame < end; ++frame) write_frame(input, op.framing, frame, frames[frame]);
    });
  });
}

void HostExecutor::apply(const op::Floor& op, Value result) {
  for (int sequence = 0; sequence < memory_.sequence_count(result); ++sequence) {
    const ConstMatrix input = memory_.sequence(op.input, sequence);
    const Matrix output = memory_.sequence(result, sequence);
    float floor = op.least;
    for (int row = 0; row < input.rows; ++row) {
      floor = std::max(floor, *std::max_element(input[row], input[row] + input.columns) - op.depth);
    }
    for (int row = 0; row < output.rows; ++row) {
      for (int c = 0; c < output.columns; ++c) {
        output[row][c] = (row < input.rows ? std::max(input[row][c], floor) : floor) + op.shift;
      }
    }
  }
}

int HostExecutor::index_at(Value table, Value indices, int row) const {
  const Tensor& tensor = memory_.program()[table];
  const int index = std::bit_cast<int>(*memory_[indices][row]);
  if (index < 0 || index >= (tensor.kind == TensorKind::temporary ? memory_[table].rows : tensor.rows)) {
    throw Error(ErrorCode::internal, "{} has no row {}", tensor.name, index);
  }
  return index;
}

int HostExecutor::run_count(const op::CacheView& view, int row) const {
  const Tensor& cache = memory_.program()[view.cache];
  const float* places = memory_[view.cache_indices][row];
  for (int count = 0; count < view.cache_indices.columns; ++count) {
    const int place = std::bit_cast<int>(places[count]);
    if (place == -1 && count > 0) return count;
    if (place < 0 || place > cache.rows - view.run)
      throw Error(ErrorCode::internal, "{} has no run at {}", cache.name, place);
  }
  return view.cache_indices.columns;
}

void HostExecutor::apply(const op::Gather& op, Value result) {
  const Matrix to = memory_[result];
  for (int row = 0; row < to.rows; ++row) {
    read_row(op.table, index_at(op.table, op.indices, row), to[row]);
    if (op.added) std::transform(to[row], to[row] + to.columns, memory_[op.added][row], to[row], std::plus());
  }
}

void HostExecutor::read_row(Value table, int row, float* to) const {
  std::copy_n(memory_[table][row], table.columns, to);
}

void HostExecutor::apply(const op::Store& op, Value /*result*/) {
  const Matrix from = memory_[op.input];
  const bool is_cache = memory_.program()[op.state].kind == TensorKind::cache;
  team_.run_ranges(from.rows, kStoredRowsPerTask, [&](int first, int end) {
    for (int row = first; row < end; ++row) {
      const int index = index_at(op.state, op.indices, row);
      if (is_cache) {
        write_cache_row(op.state, index, from[row]);
      } else {
        std::copy_n(from[row], from.columns, memory_[op.state][index]);
      }
    }
  });
}

Epilogue HostExecutor::epilogue_of(const op::Linear& op) const {
  return {memory_.data(op.bias), op.activation, op.scale, memory_[op.residual]};
}

AttentionHead HostExecutor::head_of(const op::Attention& op, int sequence, int head) const {
  const int size = op.queries.columns / op.heads;
  const int first = head * size;
  const auto part = [&](Value value) { return memory_.sequence(value.slice(first, size), sequence); };
  AttentionHead result{part(op.queries), part(op.keys), part(op.values)};
  if (!op.positions) return result;
  const int positions = memory_.program()[op.positions].rows / op.heads;
  if (result.keys.rows > positions / 2 + 1) {
    throw Error(ErrorCode::internal, "a sequence is too long for {}", memory_.program()[op.positions].name);
  }
  result.content_bias = memory_.data(op.content_bias) + first;
  result.position_bias = memory_.data(op.position_bias) + first;
  result.centre = head * positions + positions / 2;
  return result;
}

}  // namespace voxmill
