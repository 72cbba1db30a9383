#include "backends/reference/reference_backend.h"

#include <algorithm>

#include "backends/host/host_executor.h"
#include "backends/reference/loops.h"

namespace voxmill {
namespace {

class ReferenceExecutor final : public HostExecutor {
 public:
  using HostExecutor::HostExecutor;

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

  void apply(const op::RelativeAttention& op, Value result) {
    const int size = result.columns / op.heads;
    team_.run(memory_.sequence_count(result) * op.heads, [&](int task) {
      const int sequence = task / op.heads;
      const int head = task % op.heads;
      reference::relative_attention(head_of(op, sequence, head), memory_[op.positions],
                                    memory_.sequence(result.slice(head * size, size), sequence));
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

  void apply(const op::Select& op, Value result) {
    const Matrix output = memory_[result];
    for (int row = 0; row < output.rows; ++row) {
      const Choice choice = reference::select(memory_[op.logits][row], op.logits.columns);
      output[row][0] = static_cast<float>(choice.index);
      output[row][1] = choice.log_probability;
    }
  }
};

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(const Program& program) : program_(program), plan_(plan_memory(program)) {
    weights_.reserve(program.tensors.size());
    for (const Tensor& tensor : program.tensors) {
      addresses_.push_back(weights_.emplace_back(tensor.is_weight() ? tensor.load() : std::vector<float>()).data());
    }
  }

  std::unique_ptr<Executor> make_executor(Team& team, std::stop_token stop) const override {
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
