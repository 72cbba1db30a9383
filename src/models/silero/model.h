#pragma once

// Silero VAD 6, by the Silero Team: the probability that a voice sounds in each step of 32 ms.

#include <span>
#include <vector>

#include "base/safetensors.h"
#include "graph/backend.h"

namespace voxmill::silero {

inline constexpr int kStepSamples = 512;

// In steps. The state starts anew for each period, a warm-up before it. So no probability depends on sound from long
// before, and periods can run side by side.
inline constexpr int kPeriod = 256;
inline constexpr int kWarmUp = 32;

struct Graphs {
  // The file must outlive the packing of the weights.
  explicit Graphs(const Safetensors& weights);

  Program program;

  GraphId encoder;  // from the windows of several steps to their share of the LSTM's gates
  Space windows, halves, steps;
  Value samples, gates;

  GraphId recurrence;  // one step of several periods
  Space periods;
  Value step_gates, state, next_state, logits;
};

// One recording's way through the network.
class Stream {
 public:
  Stream(const Graphs& graphs, Executor& executor);

  // Both return the probabilities of further steps, which come several periods at a time.
  std::vector<float> push(std::span<const float> samples);
  std::vector<float> finish();

 private:
  void encode();
  std::vector<float> recur();
  int waiting_steps() const;

  const Graphs& graphs_;
  Executor& executor_;
  std::vector<float> samples_;  // that are yet to be encoded, after the end of the step before
  std::vector<float> gates_;    // of the waiting steps, after those of a warm-up
  bool is_at_start_ = true;
};

}  // namespace voxmill::silero
