#include "backends/cpu/cpu_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "backends/cpu/subsampler.h"
#include "backends/host/host_executor.h"
#include "base/error.h"
#include "kernels/instruction_sets.h"

namespace voxmill {
namespace {

// Fewer rows than this are not worth handing to another thread.
constexpr int kRowsPerTask = 8;

// The most scratch memory that any node of a program needs.
struct ScratchSizes {
  std::size_t quantized_bytes = 0;  // for each executor
  std::size_t thread_floats = 0;    // for each thread

  explicit ScratchSizes(const Program& program) {
    for (const Graph& graph : program.graphs) {
      for (const Node& node : graph.nodes) add(program, node.op);
    }
  }

  void add(const Program& program, const Op& op) {
    std::size_t floats = 0;
    if (const auto* linear = std::get_if<op::Linear>(&op)) {
      floats = kernels::padded_depth(linear->input.columns);
      const std::size_t stride = kernels::QuantizedRows::stride_for(linear->input.columns);
      quantized_bytes = std::max(quantized_bytes, program[linear->input].rows * stride);
    } else if (const auto* attention = std::get_if<op::RelativeAttention>(&op)) {
      const Tensor& positions = program[attention->positions];
      floats = kernels::attention_scratch_floats(positions.rows / attention->heads / 2 + 1, positions.columns);
    } else if (const auto* subsample = std::get_if<op::Subsample>(&op)) {
      floats = Subsampler::scratch_floats(*subsample);
    }
    thread_floats = std::max(thread_floats, floats);
  }
};

// Threads split outputs and never a sum, so their number changes no result.
class CpuExecutor final : public HostExecutor {
 public:
  CpuExecutor(HostMemory memory, Team& team, std::stop_token stop, const kernels::Kernels& kernels,
              const PackedWeights& weights, const ScratchSizes& sizes)
      : HostExecutor(std::move(memory), team, std::move(stop)),
        kernels_(kernels),
        weights_(weights),
        quantized_(Mapping::of_zeros(sizes.quantized_bytes)),
        scratch_bytes_(sizes.thread_floats * sizeof(float)) {}

 private:
  using HostExecutor::apply;

  // It belongs to the thread, since a thread may help any replica.
  float* scratch() const {
    thread_local Mapping scratch;
    if (scratch.size() < scratch_bytes_) scratch = Mapping::of_zeros(scratch_bytes_);
    return reinterpret_cast<float*>(scratch.data());
  }

  // Calls task(rows_of), where rows_of(value) is this task's rows of a value.
  template <typename Task>
  void split_rows(Value value, const Task& task) {
    team_.run_ranges(memory_[value].rows, kRowsPerTask, [&](int first, int end) {
      task([&](Value operand) { return memory_[operand].row_range(first, end - first); });
    });
  }

  // Calls task(sequence, first, end) on parts of the value's sequences.
  template <typename Task>
  void split_sequences(Value value, const Task& task) {
    team_.run_ranges(memory_[value].rows, kRowsPerTask,
                     [&](int first, int end) { memory_.for_each_part(value, first, end, task); });
  }

  void compute(const Node& node) override {
    std::visit([&](const auto& op) { apply(op, node.result); }, node.op);
  }

  void apply(const op::Linear& op, Value result) {
    const Matrix input = memory_[op.input];
    const Matrix output = memory_[result];
    const Epilogue epilogue = epilogue_of(op);
    const int blocks = kernels::block_count(memory_.program()[op.weight].rows);
    const kernels::Int8Weights weights = weights_.int8(op.weight);
    if (weights.panels == nullptr) {
      team_.run_ranges(blocks, 1, [&](int first, int end) {
        kernels_.linear_float(input, memory_.data(op.weight), epilogue, output, {first, end});
      });
      return;
    }
    const kernels::QuantizedRows quantized{reinterpret_cast<std::int8_t*>(quantized_.data()), input.rows,
                                           kernels::padded_depth(input.columns)};
    team_.run_ranges(input.rows, kRowsPerTask, [&](int first, int end) {
      kernels_.quantize(input.row_range(first, end - first), kernels::kActivationLimits,
                        quantized.row_range(first, end - first), scratch());
    });
    team_.run_ranges(blocks, 1, [&](int first, int end) {
      kernels_.linear_int8(quantized, weights, epilogue, output, {first, end});
    });
  }

  void apply(const op::Normalize& op, Value result) {
    team_.run(memory_.sequence_count(result), [&](int sequence) {
      kernels_.normalize_columns(memory_.sequence(op.input, sequence), op.epsilon, memory_.sequence(result, sequence));
    });
  }

  void apply(const op::Subsample& op, Value result) {
    split_sequences(result, [&](int sequence, int first, int end) {
      Subsampler subsampler(kernels_, memory_, op, sequence, scratch());
      const Matrix output = memory_.sequence(result, sequence);
      for (int time = first; time < end; ++time) subsampler.write_step(time, output[time]);
    });
  }

  void apply(const op::LayerNorm& op, Value result) {
    split_rows(result, [&](const auto& rows_of) {
      kernels_.layer_norm(rows_of(op.input), memory_.data(op.gain), memory_.data(op.bias), op.epsilon, rows_of(result));
    });
  }

  void apply(const op::RelativeAttention& op, Value result) {
    const int size = result.columns / op.heads;
    const int sequences = memory_.sequence_count(result);
    // Head by head, so that a head's positions stay in the cache for all sequences.
    team_.run(op.heads * sequences, [&](int task) {
      const int head = task / sequences;
      const int sequence = task % sequences;
      kernels_.relative_attention(head_of(op, sequence, head), memory_.data(op.positions),
                                  memory_.sequence(result.slice(head * size, size), sequence), scratch());
    });
  }

  void apply(const op::DepthwiseConv1d& op, Value result) {
    split_sequences(result, [&](int sequence, int first, int end) {
      kernels_.depthwise_conv1d(memory_.sequence(op.input, sequence), memory_[op.taps], memory_.data(op.bias), first,
                                memory_.sequence(result, sequence).row_range(first, end - first));
    });
  }

  void apply(const op::LstmCell& op, Value result) {
    split_rows(result,
               [&](const auto& rows_of) { kernels_.lstm_cell(rows_of(op.gates), rows_of(op.cell), rows_of(result)); });
  }

  void apply(const op::AddRelu& op, Value result) {
    kernels_.add_relu(memory_[op.left], memory_[op.right], memory_[result]);
  }

  void apply(const op::Select& op, Value result) {
    split_rows(result, [&](const auto& rows_of) {
      const Matrix logits = rows_of(op.logits);
      const Matrix output = rows_of(result);
      for (int row = 0; row < logits.rows; ++row) {
        const Choice choice = kernels_.select(logits[row], logits.columns);
        output[row][0] = static_cast<float>(choice.index);
        output[row][1] = choice.log_probability;
      }
    });
  }

  const kernels::Kernels& kernels_;
  const PackedWeights& weights_;
  Mapping quantized_;
  std::size_t scratch_bytes_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Program& program, PackedWeights weights, const kernels::Kernels& kernels)
      : program_(program),
        weights_(std::move(weights)),
        kernels_(kernels),
        plan_(plan_memory(program)),
        sizes_(program) {}

  std::unique_ptr<Executor> make_executor(Team& team, std::stop_token stop) const override {
    return std::make_unique<CpuExecutor>(HostMemory(program_, plan_, weights_.floats()), team, std::move(stop),
                                         kernels_, weights_, sizes_);
  }

 private:
  const Program& program_;
  PackedWeights weights_;
  const kernels::Kernels& kernels_;
  MemoryPlan plan_;
  ScratchSizes sizes_;
};

}  // namespace

const kernels::Kernels& chosen_kernels() {
  const char* setting = std::getenv("VOXMILL_ISA");
  const std::string_view cap = setting != nullptr ? setting : "";
  if (const kernels::Kernels* best = kernels::best_kernels(cap)) return *best;
  std::vector<std::string_view> names;
  for (const kernels::InstructionSet& set : kernels::instruction_sets()) names.emplace_back(set.kernels->name);
  throw Error(ErrorCode::usage, "VOXMILL_ISA is '{}'; use one of {}", cap, fmt::join(names, ", "));
}

std::unique_ptr<Backend> make_cpu_backend(const Program& program, PackedWeights weights,
                                          const kernels::Kernels& kernels) {
  return std::make_unique<CpuBackend>(program, std::move(weights), kernels);
}

}  // namespace voxmill
