#include "models/parakeet/encoder_passes.h"

#include <numeric>
#include <utility>

namespace voxmill::parakeet {
namespace {

EncoderPass start_pass(std::span<const ChunkRequest> chunks, const Config& config, const Graphs::Encoder& graph,
                       Executor& executor) {
  EncoderPass pass{graph};
  std::vector<int> samples;
  std::vector<int> frames;
  std::vector<int> rows;
  for (const ChunkRequest& chunk : chunks) {
    const std::size_t size = chunk.samples.size();
    frames.push_back(config.frames_for(size));
    rows.push_back(config.rows_for(size));
    samples.push_back(rows.back() > 0 ? static_cast<int>(size) : 0);
    pass.chunks.push_back(&chunk);
    pass.hypotheses.push_back({chunk.ticket, rows.back(), config.row_seconds(),
                               static_cast<double>(size) / config.mel.sample_rate,
                               alphabets_of(chunk.options.language)});
  }
  executor.set_lengths(graph.sample_space, samples);
  executor.set_lengths(graph.frame_space, frames);
  executor.set_lengths(graph.row_space, rows);
  int written = 0;
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    if (samples[index] > 0) executor.write(graph.samples, written, chunks[index].samples);
    written += samples[index];
  }
  return pass;
}

// Readies a later graph for those chunks of the stem's pass that are bound for one encoder.
EncoderPass resume_pass(const EncoderPass& stem, EncoderUsed encoder, const Graphs::Encoder& graph,
                        Executor& executor) {
  EncoderPass pass{graph};
  std::vector<int> lengths;
  std::vector<int> sources;
  for (int at = 0, first = 0; at < std::ssize(stem.chunks); first += stem.hypotheses[at++].rows) {
    if (stem.hypotheses[at].encoder != encoder) continue;
    pass.chunks.push_back(stem.chunks[at]);
    lengths.push_back(pass.hypotheses.emplace_back(stem.hypotheses[at]).rows);
    for (int row = 0; row < lengths.back(); ++row) sources.push_back(first + row);
  }
  if (sources.empty()) return pass;
  executor.set_lengths(graph.row_space, lengths);
  executor.write_indices(graph.sources, sources);
  return pass;
}

// Runs the stem and the guard, and leaves in each hypothesis the encoder that is to finish it.
void choose_encoders(EncoderPass& stem, const Graphs::Fitted& fitted, Executor& executor) {
  std::vector<int> places;
  for (std::size_t at = 0; Hypothesis & hypothesis : stem.hypotheses) {
    const bool skips_fit = stem.chunks[at++]->options.skips_fit || hypothesis.rows == 0;
    hypothesis.encoder = skips_fit ? EncoderUsed::published : EncoderUsed::fitted;
    places.resize(places.size() + hypothesis.rows);
  }
  if (places.empty()) return;
  std::iota(places.begin(), places.end(), 0);
  executor.write_indices(fitted.stem.places, places);
  executor.run(fitted.stem.id);

  if (resume_pass(stem, EncoderUsed::fitted, fitted.guard, executor).chunks.empty()) return;
  executor.run(fitted.guard.id);
  std::span<const float> novelties = executor.read(fitted.novelties);
  const int columns = fitted.novelties.columns;
  for (Hypothesis& hypothesis : stem.hypotheses) {
    if (hypothesis.encoder != EncoderUsed::fitted) continue;
    const std::size_t size = static_cast<std::size_t>(hypothesis.rows) * columns;
    if (novelty_of(novelties.first(size), columns) > fitted.most_novelty) hypothesis.encoder = EncoderUsed::published;
    novelties = novelties.subspan(size);
  }
}

}  // namespace

void for_each_pass(std::span<const ChunkRequest> chunks, const Config& config, const Graphs& graphs, Executor& executor,
                   const std::function<void(EncoderPass)>& run) {
  EncoderPass first = start_pass(chunks, config, graphs.encoder, executor);
  if (!graphs.fitted) return run(std::move(first));
  choose_encoders(first, *graphs.fitted, executor);
  run(resume_pass(first, EncoderUsed::fitted, graphs.fitted->rest, executor));
  run(resume_pass(first, EncoderUsed::published, graphs.fitted->published, executor));
}

}  // namespace voxmill::parakeet
