#include "backends/cpu/cpu_backend.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>

#include "backends/cpu/convolver.h"
#include "backends/cpu/int8_attention.h"
#include "backends/cpu/key_value_cache.h"
#include "backends/cpu/scratch_sizes.h"
#include "backends/cpu/subsampler.h"
#include "backends/host/host_executor.h"
#include "base/bfloat16.h"
#include "base/error.h"
#include "kernels/instruction_sets.h"

namespace voxmill {
namespace {

// Fewer rows than this are not worth handing to another thread.
constexpr int kRowsPerTask = 8;

// Writes the pairs of op::Select.
void write_best(const float* logits, int count, Choice best, Matrix pairs) {
  pairs[0][0] = static_cast<float>(best.index);
  pairs[0][1] = logits[best.index];
  // Each that beats the worst so far is put in its place among the runners-up.
  int held = 1;
  for (int index = 0; pairs.rows > 1 && index < count; ++index) {
    if ((held == pairs.rows && logits[index] <= pairs[held - 1][1]) || index == best.index) continue;
    held = std::min(held + 1, pairs.rows);
    int place = held - 1;
    for (; place > 1 && logits[index] > pairs[place - 1][1]; --place) std::copy_n(pairs[place - 1], 2, pairs[place]);
    pairs[place][0] = static_cast<float>(index);
    pairs[place][1] = logits[index];
  }
  for (int place = 0; place < pairs.rows; ++place)
    pairs[place][1] = pairs[place][1] - logits[best.index] + best.log_probability;
}

// Threads split outputs and never a sum, so their number changes no result.
class CpuExecutor final : public HostExecutor {
 public:
  CpuExecutor(HostMemory memory, ThreadTeam& team, std::stop_token stop, const kernels::Kernels& kernels,
              const PackedWeights& weights, const ScratchSizes& sizes)
      : HostExecutor(std::move(memory), team, std::move(stop)),
        kernels_(kernels),
        weights_(weights),
        quantized_(Mapping::of_zeros(sizes.quantized_bytes)),
        scratch_bytes_(sizes.thread_floats * sizeof(float)) {
    for (int id = 0; const Tensor& tensor : memory_.program().tensors) {
      if (tensor.kind == TensorKind::cache) caches_.try_emplace(id, kernels, tensor, is_quantized());
      ++id;
    }
  }

  void use_variant(const KernelVariant& variant) override { variant_ = variant; }

 private:
  using HostExecutor::apply;

  bool is_quantized() const { return weights_.precision() == Precision::int8; }

  const kernels::Int16Kernels* int16() const { return is_quantized() ? kernels_.int16 : nullptr; }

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

  void read_row(Value table, int row, float* to) const override {
    if (memory_.program()[table].kind != TensorKind::table || !is_quantized())
      return HostExecutor::read_row(table, row, to);
    const std::uint16_t* from = weights_.bfloat16s(table) + std::ptrdiff_t{row} * table.columns;
    std::transform(from, from + table.columns, to, from_bfloat16);
  }

  void write_cache_row(Value cache, int row, const float* from) override { caches_.at(cache.tensor).write(row, from); }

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
    for (int start = 0; start < input.rows; start += variant_.slab_rows) {
      const int rows = std::min(variant_.slab_rows, input.rows - start);
      const kernels::QuantizedRows quantized{reinterpret_cast<std::int8_t*>(quantized_.data()), rows,
                                             kernels::padded_depth(input.columns)};
      team_.run_ranges(rows, kRowsPerTask, [&](int first, int end) {
        kernels_.quantize(input.row_range(start + first, end - first), kernels::kActivationLimits,
                          quantized.row_range(first, end - first), scratch());
      });
      Epilogue part = epilogue;
      if (op.residual) part.residual = epilogue.residual.row_range(start, rows);
      team_.run_ranges(blocks, 1, [&](int first, int end) {
        kernels_.linear_int8(quantized, weights, part, output.row_range(start, rows), {first, end}, variant_);
      });
    }
  }

  void apply(const op::Normalize& op, Value result) {
    team_.run(memory_.sequence_count(result), [&](int sequence) {
      kernels_.normalize_columns(memory_.sequence(op.input, sequence), op.epsilon, memory_.sequence(result, sequence));
    });
  }

  void apply(const op::Subsample& op, Value result) {
    split_sequences(result, [&](int sequence, int first, int end) {
      Subsampler subsampler(kernels_, int16(), memory_, op, sequence, scratch());
      const Matrix output = memory_.sequence(result, sequence);
      for (int time = first; time < end; ++time) subsampler.write_step(time, output[time]);
    });
  }

  void apply(const op::LayerNorm& op, Value result) {
    split_rows(result, [&](const auto& rows_of) {
      kernels_.layer_norm(rows_of(op.input), memory_.data(op.gain), memory_.data(op.bias), op.epsilon, rows_of(result));
    });
  }

  void apply(const op::Attention& op, Value result) {
    const int size = result.columns / op.heads;
    const int sequences = memory_.sequence_count(result);
    // Head by head, so that a head's positions stay in the cache for all sequences.
    team_.run(op.heads * sequences, [&](int task) {
      const int head = task / sequences;
      const int sequence = task % sequences;
      const Matrix output = memory_.sequence(result.slice(head * size, size), sequence);
      if (is_quantized() && !op.keep_float) {
        int8_attention(kernels_, head_of(op, sequence, head), output, scratch());
      } else {
        const auto attend = int16() != nullptr ? int16()->attention : kernels_.attention;
        attend(head_of(op, sequence, head), memory_.data(op.positions), output, scratch());
      }
    });
  }

  // Calls task(number, row, seen) for each of `heads` heads and each query. Head by head, so that the beams of a chunk
  // find its keys and values still in the CPU's cache.
  template <typename Task>
  void split_queries(const op::CacheView& view, int heads, const Task& task) {
    const Matrix places = memory_[view.cache_indices];
    team_.run_ranges(heads * places.rows, 1, [&](int first, int end) {
      for (int at = first; at < end; ++at) {
        const int row = at % places.rows;
        task(at / places.rows, row, KeyValueCache::Seen{places[row], run_count(view, row), view.run});
      }
    });
  }

  void apply(const op::CachedAttention& op, Value result) {
    const KeyValueCache& cache = caches_.at(op.view.cache.tensor);
    const int heads = memory_.program()[op.view.cache].heads;
    const std::ptrdiff_t size = result.columns / heads;
    split_queries(op.view, heads, [&](int head, int row, const KeyValueCache::Seen& seen) {
      cache.attend(head, memory_[op.queries][row] + head * size, seen, memory_[result][row] + head * size, scratch());
    });
  }

  void apply(const op::AttentionScores& op, Value result) {
    const KeyValueCache& cache = caches_.at(op.view.cache.tensor);
    const std::ptrdiff_t size = op.queries.columns / memory_.program()[op.view.cache].heads;
    split_queries(op.view, static_cast<int>(op.heads.size()),
                  [&](std::ptrdiff_t number, int row, const KeyValueCache::Seen& seen) {
                    const int head = op.heads[number];
                    cache.score(head, memory_[op.queries][row] + head * size, seen,
                                memory_[result][row] + number * seen.run);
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

  void apply(const op::Conv2d& op, Value result) {
    const Convolver& convolver =
        convolvers_
            .try_emplace(op.weight.tensor, kernels_, memory_.program(), op, memory_.data(op.weight), is_quantized())
            .first->second;
    split_sequences(result, [&](int sequence, int first, int end) {
      convolver.run(memory_, sequence, first, end, result, scratch());
    });
  }

  void apply(const op::BatchNormRelu& op, Value result) {
    split_rows(result, [&](const auto& rows_of) {
      std::vector<ConstMatrix> parts(op.parts.size());
      std::ranges::transform(op.parts, parts.begin(), rows_of);
      kernels_.batch_norm_relu(parts.data(), static_cast<int>(parts.size()), memory_.data(op.gain),
                               memory_.data(op.bias), rows_of(result));
    });
  }

  void apply(const op::Select& op, Value result) {
    const int count = op.logits.columns;
    team_.run_ranges(memory_[result].rows, op.masks ? 1 : kRowsPerTask, [&](int first, int end) {
      for (int row = first; row < end; ++row) {
        const float* logits = memory_[op.logits][row];
        if (op.masks) {
          std::transform(logits, logits + count, memory_[op.masks][index_at(op.masks, op.mask_rows, row)], scratch(),
                         std::plus());
          logits = scratch();
        }
        write_best(logits, count, kernels_.select(logits, count), {memory_[result][row], result.columns / 2, 2, 2});
      }
    });
  }

  const kernels::Kernels& kernels_;
  const PackedWeights& weights_;
  KernelVariant variant_;
  Mapping quantized_;
  std::size_t scratch_bytes_;
  std::map<int, KeyValueCache> caches_;  // by tensor
  std::map<int, Convolver> convolvers_;  // by weight
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Program& program, PackedWeights weights, const kernels::Kernels& kernels)
      : program_(program),
        weights_(std::move(weights)),
        kernels_(kernels),
        plan_(plan_memory(program)),
        sizes_(scratch_sizes_of(program)) {}

  std::unique_ptr<Executor> make_executor(ThreadTeam& team, std::stop_token stop) const override {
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
