#include "lab/batch_check.h"
#include "models/speaker_model.h"

namespace voxmill {
namespace {

// As many excerpts, each shorter than the last, as one pass takes.
BatchCheck check_pieces(const SpeakerModel& model, Executor& executor, std::span<const float> samples) {
  const BatchLimits limits = model.limits();
  std::vector<std::span<const float>> pieces;
  int rows = 0;
  for (std::size_t size = std::min(samples.size(), SpeakerModel::kMostSamples / 2); size > 0; size = size * 3 / 4) {
    if ((rows += model.rows_for(size)) > limits.pass_rows || std::ssize(pieces) == limits.chunks) break;
    pieces.push_back(samples.subspan((samples.size() - size) / (pieces.size() + 1), size));
  }
  const std::vector<Embedding> together = model.embed(pieces, executor);
  BatchCheck check{static_cast<int>(pieces.size()), static_cast<int>(pieces.size())};
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    if (model.embed({&pieces[at], 1}, executor).front() != together[at]) ++check.differing;
  }
  return check;
}

}  // namespace

Probe speaker_probe(const std::vector<float>& samples) {
  return {[&samples](const Network& network, Executor& executor) {
            network.as<SpeakerModel>().embed(std::array{std::span(samples)}, executor);
            return Recognized{};
          },
          [&samples](const Network& network, Executor& executor) {
            return std::vector{check_pieces(network.as<SpeakerModel>(), executor, samples)};
          }};
}

}  // namespace voxmill
