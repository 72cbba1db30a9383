#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/matrix.h"
#include "lab/activation_dump.h"
#include "lab/tee_executor.h"

namespace voxmill {

// The squares of some expected values, and of the errors in those that were found.
class Difference {
 public:
  // Stands for no error at all, and its negative for a value that is not a finite number.
  static constexpr double kMostDecibels = 200;

  // A `residual` that was added to both is left out of the signal.
  void add(ConstMatrix expected, ConstMatrix found, ConstMatrix residual = {});

  // For the results of Select, with the logits that gave `expected`. Choices are compared by their probabilities, so a
  // near-tie that falls the other way is a small error.
  void add_choices(ConstMatrix expected, ConstMatrix found, ConstMatrix logits);

  // Signal over noise: more is better.
  double decibels() const;

 private:
  double signal_ = 0;
  double noise_ = 0;
};

// The errors of the nodes of one name, over all their runs.
struct LayerMeasure {
  const Node* node = nullptr;
  std::int64_t rows = 0;
  Difference accumulated;  // of the device, running freely
  Difference alone;        // of the device, fed the reference's input
  Difference against;      // of the reference, from the dump
};

// Runs the reference and two executors of the device node by node, and measures every result.
class LayerMeter final : public TeeExecutor {
 public:
  // `dump` may be null.
  LayerMeter(const Program& program, Executor& reference, Executor& free_running, Executor& corrected,
             const ActivationDump* dump)
      : TeeExecutor(program, {&reference, &free_running, &corrected}),
        reference_(reference),
        free_running_(free_running),
        corrected_(corrected),
        dump_(dump) {}

  void run_node(GraphId graph, int node) override;

  // In the order of their first runs. A node with no result has none, and shows through those that read its state.
  const std::vector<LayerMeasure>& layers() const { return layers_; }

 private:
  LayerMeasure& measure_of(const Node& node);

  Executor& reference_;
  Executor& free_running_;
  Executor& corrected_;  // each of its results is replaced by the reference's
  const ActivationDump* dump_;
  std::vector<LayerMeasure> layers_;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace voxmill
