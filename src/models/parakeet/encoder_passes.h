#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/parakeet/hypothesis.h"

namespace voxmill::parakeet {

// Some chunks that go through one graph together. It has all its inputs but the head's. If no chunk has a row, there is
// nothing to run.
struct EncoderPass {
  const Graphs::Encoder& graph;
  std::vector<const ChunkRequest*> chunks;
  std::vector<Hypothesis> hypotheses;
};

// There is one pass, unless a fit's guard divides the chunks between two encoders. `run` must run each pass's graph.
void for_each_pass(std::span<const ChunkRequest> chunks, const Config& config, const Graphs& graphs, Executor& executor,
                   const std::function<void(EncoderPass)>& run);

}  // namespace voxmill::parakeet
