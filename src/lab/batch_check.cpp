#include "lab/batch_check.h"

#include <algorithm>
#include <utility>

#include "speech/sample_source.h"

namespace voxmill {
namespace {

constexpr std::size_t kExcerptSamples = SampleSource::kSampleRate;

// A model that pads every chunk pays for 30 s with each excerpt.
std::vector<int> batch_sizes_for(const SpeechModel& model) {
  if (model.rows_for(kExcerptSamples) == model.rows_for(kMaxChunkSamples)) return {7};
  if (model.limits().chunks >= Capacity::kMostChunks) return {7, 32, 128, Capacity::kMostChunks};
  return {7, 32, 128};
}

// Their starts are spread evenly, and one that passes the end goes on from the beginning.
std::vector<std::vector<float>> excerpts_of(std::span<const float> samples, int count) {
  std::vector<std::vector<float>> excerpts(count, std::vector<float>(kExcerptSamples));
  for (int index = 0; index < count; ++index) {
    std::size_t at = index * samples.size() / count;
    for (float& sample : excerpts[index]) sample = samples[at++ % samples.size()];
  }
  return excerpts;
}

}  // namespace

std::vector<Recognized> recognize(const SpeechModel& model, Executor& executor,
                                  std::span<const std::vector<float>> chunks, const RecognitionOptions& options,
                                  int batch_size) {
  const BatchLimits limits = model.limits();
  const std::size_t most_chunks = std::min(batch_size, limits.chunks);
  const auto rows_of = [&](std::size_t ticket) { return model.rows_for(chunks[ticket].size()); };
  const std::unique_ptr<Recognizer> recognizer = model.make_recognizer(executor);
  std::vector<Recognized> results(chunks.size());
  int rows = 0;
  for (std::size_t next = 0, done = 0; done < chunks.size();) {
    const int row_limit = std::min(rows + limits.pass_rows, limits.batch_rows);
    std::vector<ChunkRequest> pass;
    for (; next < chunks.size() && next - done < most_chunks && rows + rows_of(next) <= row_limit; ++next) {
      pass.push_back({next, chunks[next], options});
      rows += rows_of(next);
    }
    if (!pass.empty()) {
      recognizer->encode(pass);
      continue;
    }
    for (Recognized& result : recognizer->search()) {
      const std::size_t ticket = result.ticket;
      results[ticket] = std::move(result);
      rows -= rows_of(ticket);
      ++done;
    }
  }
  return results;
}

static std::vector<BatchCheck> check_batches(const SpeechModel& model, Executor& executor,
                                             std::span<const float> samples, const RecognitionOptions& options) {
  const std::vector<int> sizes = batch_sizes_for(model);
  const std::vector<std::vector<float>> excerpts = excerpts_of(samples, sizes.back());
  const std::vector<Recognized> alone = recognize(model, executor, excerpts, options, 1);
  std::vector<BatchCheck> checks;
  for (const int size : sizes) {
    const std::vector<Recognized> together = recognize(model, executor, excerpts, options, size);
    BatchCheck& check = checks.emplace_back(BatchCheck{std::min(size, model.limits().chunks), sizes.back()});
    for (std::size_t index = 0; index < excerpts.size(); ++index) {
      if (together[index].tokens != alone[index].tokens || together[index].words != alone[index].words) {
        ++check.differing;
      }
      const std::vector<int>& own = alone[index].tokens;
      const auto is_kept = [&](int token) { return std::ranges::count(together[index].tokens, token) > 0; };
      if (2 * std::ranges::count_if(own, is_kept) < std::ssize(own)) ++check.garbled;
    }
  }
  return checks;
}

Probe speech_probe(const std::vector<float>& samples, const RecognitionOptions& options) {
  return {[&samples, options](const Network& network, Executor& executor) {
            return recognize(network.as<SpeechModel>(), executor, {&samples, 1}, options, 1).front();
          },
          [&samples, options](const Network& network, Executor& executor) {
            return check_batches(network.as<SpeechModel>(), executor, samples, options);
          }};
}

}  // namespace voxmill
