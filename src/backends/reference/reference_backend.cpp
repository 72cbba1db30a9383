#include "backends/reference/reference_backend.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "backends/host/host_executor.h"
#include "backends/reference/loops.h"

namespace voxmill {
namespace {

class ReferenceExecutor final : public HostExecutor {
 public:
  ReferenceExecutor(HostMemory memory, ThreadTeam& team, std::stop_token stop)
      : HostExecutor(std::move(memory), team, std::move(stop)) {
    for (int id = 0; const Tensor& tensor : memory_.program().tensors) {
      if (tensor.kind == TensorKind::cache)
        caches_[id] = Mapping::of_sparse_zeros(sizeof(float) * tensor.rows * tensor.columns);
      ++id;
    }
  }

 private:
  using HostExecutor::apply;

  void compute(const Node& node) override {
    std::visit([&](const auto& op) { apply(op, node.result); }, node.op);
  }

  void apply(const op::Linear& op, Value result) {
    team_.run_ranges(memory_[result].rows, 1, [&](int first, int end) {
      Epilogue epilogue = epilogue_of(op);
      if (op.residual) epilogue.residual = epilogue.residual.row_range(first, end - first);
      reference::linear(memory_[op.input].row_range(first, end - first), memory_[op.weight], epilogue,
                        memory_[result].row_range(first, end - first));
    });
  }

  void apply(const op::Normalize& op, Value result) {
    for (int sequence = 0; sequence < memory_.sequence_count(result); ++sequence) {
      reference::normalize_columns(memory_.sequence(op.input, sequence), op.epsilon,
                                   memory_.sequence(result, sequence));
    }
  }

  void apply(const op::Subsample& op, Value result) {
    for (int sequence = 0; sequence < memory_.sequence_count(result); ++sequence) {
      const Matrix input = memory_.sequence(op.input, sequence);
      reference::Image image{input.rows, input.columns, 1};
      for (int row = 0; row < input.rows; ++row) {
        image.values.insert(image.values.end(), input[row], input[row] + input.columns);
      }
      image = reference::conv2d(image, memory_[op.taps], memory_.data(op.bias), Activation::relu);
      for (const op::Subsample::Stage& stage : op.stages) {
        reference::Image halved =
            reference::conv2d(image, memory_[stage.taps], memory_.data(stage.bias), Activation::none);
        image = halved;
        reference::linear(halved.pixels(), memory_[stage.pointwise],
                          {memory_.data(stage.pointwise_bias), Activation::relu}, image.pixels());
      }
      std::ranges::copy(image.values, memory_.sequence(result, sequence).data);
    }
  }

  void apply(const op::LayerNorm& op, Value result) {
    reference::layer_norm(memory_[op.input], memory_.data(op.gain), memory_.data(op.bias), op.epsilon, memory_[result]);
  }

  void apply(const op::Attention& op, Value result) {
    const int size = result.columns / op.heads;
    team_.run(memory_.sequence_count(result) * op.heads, [&](int task) {
      const int sequence = task / op.heads;
      const int head = task % op.heads;
      reference::attention(head_of(op, sequence, head), memory_[op.positions],
                           memory_.sequence(result.slice(head * size, size), sequence));
    });
  }

  float* cache_row(Value cache, std::ptrdiff_t row) const {
    return reinterpret_cast<float*>(caches_.at(cache.tensor).data()) + row * cache.columns;
  }

  void write_cache_row(Value cache, int row, const float* from) override {
    std::copy_n(from, cache.columns, cache_row(cache, row));
  }

  // Calls visit(head_of) with a copy of all that one query sees.
  template <typename Visit>
  void with_heads(Value queries, const op::CacheView& view, int row, const Visit& visit) const {
    const int runs = run_count(view, row);
    std::vector<float> seen;
    for (int run = 0; run < runs; ++run) {
      const int place = std::bit_cast<int>(memory_[view.cache_indices][row][run]);
      seen.insert(seen.end(), cache_row(view.cache, place), cache_row(view.cache, place + view.run));
    }
    const ConstMatrix all{seen.data(), runs * view.run, view.cache.columns, view.cache.columns};
    const int size = queries.columns / memory_.program()[view.cache].heads;
    visit([&](int head) {
      return AttentionHead{memory_[queries.slice(head * size, size)].row_range(row, 1),
                           all.column_range(head * size, size), all.column_range(queries.columns + head * size, size)};
    });
  }

  void apply(const op::CachedAttention& op, Value result) {
    const int heads = memory_.program()[op.view.cache].heads;
    const int size = result.columns / heads;
    team_.run(memory_[result].rows, [&](int row) {
      with_heads(op.queries, op.view, row, [&](const auto& seen_by) {
        for (int head = 0; head < heads; ++head) {
          reference::attention(seen_by(head), {}, memory_[result.slice(head * size, size)].row_range(row, 1));
        }
      });
    });
  }

  void apply(const op::AttentionScores& op, Value result) {
    team_.run(memory_[result].rows, [&](int row) {
      with_heads(op.queries, op.view, row, [&](const auto& seen_by) {
        float* to = memory_[result][row];
        for (const int head : op.heads) {
          for (const double score : reference::attention_scores(seen_by(head), {}, 0)) {
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a result is never absent
            *to++ = static_cast<float>(score);
          }
        }
      });
    });
  }

  void apply(const op::DepthwiseConv1d& op, Value result) {
    for (int sequence = 0; sequence < memory_.sequence_count(result); ++sequence) {
      reference::depthwise_conv1d(memory_.sequence(op.input, sequence), memory_[op.taps], memory_.data(op.bias),
                                  memory_.sequence(result, sequence));
    }
  }

  void apply(const op::LstmCell& op, Value result) {
    reference::lstm_cell(memory_[op.gates], memory_[op.cell], memory_[result]);
  }

  void apply(const op::AddRelu& op, Value result) {
    reference::add_relu(memory_[op.left], memory_[op.right], memory_[result]);
  }

  void apply(const op::Conv2d& op, Value result) {
    team_.run_ranges(memory_[result].rows, 1, [&](int first_row, int end_row) {
      memory_.for_each_part(result, first_row, end_row, [&](int sequence, int first, int end) {
        for (int time = first; time < end; ++time) convolve(op, sequence, time, memory_.sequence(result, sequence));
      });
    });
  }

  void convolve(const op::Conv2d& op, int sequence, int time, Matrix output) const {
    const auto [bins, size, stride, has_relu, keep_float] = op.shape;
    const ConstMatrix input = memory_.sequence(op.input, sequence);
    const ConstMatrix weights = memory_[op.weight];
    const int channels = input.columns / bins;
    const int filters = std::max(1, weights.rows);
    for (int column = 0; column < output.columns; ++column) {
      const int channel = column % filters;
      double sum = memory_.data(op.bias)[channel];
      if (op.residual) sum += memory_.sequence(op.residual, sequence)[time][column];
      for (int tap = 0; tap < size * size; ++tap) {
        const int bin = column / filters * stride + tap / size - size / 2;
        const int row = time + tap % size - size / 2;
        if (bin < 0 || bin >= bins || row < 0 || row >= input.rows) continue;
        for (int c = 0; c < channels; ++c)
          sum += double{input[row][bin * channels + c]} * weights[channel][tap * channels + c];
      }
      output[time][column] = static_cast<float>(has_relu ? std::max(sum, 0.0) : sum);
    }
  }

  void apply(const op::BatchNormRelu& op, Value result) {
    const Matrix output = memory_[result];
    const ConstMatrix gain = memory_[op.gain];
    const ConstMatrix bias = memory_[op.bias];
    for (int column = 0; const Value part : op.parts) {
      const ConstMatrix input = memory_[part];
      for (int c = 0; c < part.columns; ++c, ++column) {
        for (int row = 0; row < output.rows; ++row)
          output[row][column] =
              static_cast<float>(std::max(double{input[row][c]} * gain[0][column] + bias[0][column], 0.0));
      }
    }
  }

  void apply(const op::Select& op, Value result) {
    const Matrix output = memory_[result];
    for (int row = 0; row < output.rows; ++row) {
      std::vector<float> logits(memory_[op.logits][row], memory_[op.logits][row] + op.logits.columns);
      if (op.masks) {
        const float* mask = memory_[op.masks][index_at(op.masks, op.mask_rows, row)];
        for (int at = 0; at < op.logits.columns; ++at) logits[at] += mask[at];
      }
      const Choice best = reference::select(logits.data(), op.logits.columns);
      const float top = logits[best.index];
      for (int column = 0; column < output.columns; column += 2) {
        const auto next = std::ranges::max_element(logits);
        output[row][column] = static_cast<float>(next - logits.begin());
        output[row][column + 1] = std::exchange(*next, -INFINITY) - top + best.log_probability;
      }
    }
  }

  std::map<int, Mapping> caches_;  // by tensor
};

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(const Program& program) : program_(program), plan_(plan_memory(program)) {
    weights_.reserve(program.tensors.size());
    for (const Tensor& tensor : program.tensors) {
      addresses_.push_back(weights_.emplace_back(tensor.is_weight() ? tensor.load() : std::vector<float>()).data());
    }
  }

  std::unique_ptr<Executor> make_executor(ThreadTeam& team, std::stop_token stop) const override {
    return std::make_unique<ReferenceExecutor>(HostMemory(program_, plan_, addresses_), team, std::move(stop));
  }

 private:
  const Program& program_;
  MemoryPlan plan_;
  std::vector<std::vector<float>> weights_;
  std::vector<const float*> addresses_;
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend(const Program& program) {
  return std::make_unique<ReferenceBackend>(program);
}

}  // namespace voxmill
