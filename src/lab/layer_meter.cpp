#include "lab/layer_meter.h"

#include <algorithm>
#include <cmath>

namespace voxmill {
namespace {

double square(double value) { return value * value; }

ConstMatrix matrix_of(std::span<const float> values, int columns) {
  return {values.data(), static_cast<int>(values.size() / columns), columns, columns};
}

// An operand, copied before its last reader runs and its memory is given up.
class KeptOperand {
 public:
  KeptOperand(const Program& program, Executor& executor, Value value) {
    if (!value) return;
    const int width = program[value].columns;
    const std::span<const float> whole = executor.read({value.tensor, 0, width});
    if (whole.empty()) return;
    values_.assign(whole.begin(), whole.end());
    matrix_ = {values_.data() + value.first_column, matrix_of(values_, width).rows, value.columns, width};
  }
  KeptOperand(const KeptOperand&) = delete;
  KeptOperand& operator=(const KeptOperand&) = delete;

  ConstMatrix matrix() const { return matrix_; }

 private:
  std::vector<float> values_;
  ConstMatrix matrix_;
};

}  // namespace

void Difference::add(ConstMatrix expected, ConstMatrix found, ConstMatrix residual) {
  for (int row = 0; row < expected.rows; ++row) {
    for (int column = 0; column < expected.columns; ++column) {
      const double value = expected[row][column];
      signal_ += square(residual.data != nullptr ? value - residual[row][column] : value);
      noise_ += square(value - found[row][column]);
    }
  }
}

void Difference::add_choices(ConstMatrix expected, ConstMatrix found, ConstMatrix logits) {
  for (int row = 0; row < expected.rows; ++row) {
    const auto logit_at = [&](float index) -> double {
      return index >= 0 && index < static_cast<float>(logits.columns) ? logits[row][static_cast<int>(index)] : NAN;
    };
    for (int column = 0; column + 1 < expected.columns; column += 2) {
      const float* wanted = expected[row] + column;
      const float* chosen = found[row] + column;
      const double probability = std::exp(double{wanted[1]});
      signal_ += square(probability);
      noise_ += square(probability - std::exp(double{chosen[1]}));
      if (chosen[0] != wanted[0] && probability > 0) {
        noise_ += square(probability * std::expm1(logit_at(chosen[0]) - logit_at(wanted[0])));
      }
    }
  }
}

double Difference::decibels() const {
  if (!std::isfinite(signal_ + noise_)) return -kMostDecibels;
  return noise_ == 0 ? kMostDecibels : std::clamp(10 * std::log10(signal_ / noise_), -kMostDecibels, kMostDecibels);
}

LayerMeasure& LayerMeter::measure_of(const Node& node) {
  const auto [place, is_new] = places_.try_emplace(node.name, layers_.size());
  if (is_new) layers_.push_back({&node});
  return layers_[place->second];
}

void LayerMeter::run_node(GraphId graph, int node) {
  const Node& step = program_.graphs[graph.id].nodes[node];
  const auto* linear = std::get_if<op::Linear>(&step.op);
  const auto* select = std::get_if<op::Select>(&step.op);
  const KeptOperand residual(program_, reference_, linear != nullptr ? linear->residual : Value{});
  const KeptOperand logits(program_, reference_, select != nullptr ? select->logits : Value{});
  TeeExecutor::run_node(graph, node);
  if (!step.result) return;

  const std::span<const float> expected = reference_.read(step.result);
  if (expected.empty()) return;
  const int columns = step.result.columns;
  const auto compare = [&](Difference& difference, std::span<const float> found, ConstMatrix left_out) {
    if (select != nullptr) {
      difference.add_choices(matrix_of(expected, columns), matrix_of(found, columns), logits.matrix());
    } else {
      difference.add(matrix_of(expected, columns), matrix_of(found, columns), left_out);
    }
  };
  LayerMeasure& layer = measure_of(step);
  compare(layer.accumulated, free_running_.read(step.result), {});
  // A large residual would hide a fault in what the layer adds to it.
  compare(layer.alone, corrected_.read(step.result), residual.matrix());
  corrected_.write(step.result, 0, expected);
  if (dump_ != nullptr && !dump_->shape_of(step.name).empty()) {
    std::vector<float> dumped = dump_->values(step.name, layer.rows * columns, expected.size());
    dumped.resize(expected.size());
    compare(layer.against, dumped, {});
  }
  layer.rows += std::ssize(expected) / columns;
}

}  // namespace voxmill
