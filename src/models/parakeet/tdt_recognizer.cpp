#include "models/parakeet/tdt_recognizer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/error.h"

namespace voxmill::parakeet {

void TdtRecognizer::encode(std::span<const ChunkRequest> chunks) {
  std::vector<int> samples;
  std::vector<int> frames;
  std::vector<int> rows;
  const int first_place = places_used_;
  for (const ChunkRequest& request : chunks) {
    const std::span<const float> chunk = request.samples;
    frames.push_back(config_.frames_for(chunk.size()));
    rows.push_back(config_.rows_for(chunk.size()));
    samples.push_back(rows.back() > 0 ? static_cast<int>(chunk.size()) : 0);
    batch_.push_back(
        {request.ticket, places_used_, rows.back(), static_cast<double>(chunk.size()) / config_.mel.sample_rate});
    places_used_ += rows.back();
  }
  if (places_used_ == first_place) return;

  const Graphs::Encoder& graph = graphs_.encoder;
  executor_.set_lengths(graph.sample_space, samples);
  executor_.set_lengths(graph.frame_space, frames);
  executor_.set_lengths(graph.row_space, rows);
  int written = 0;
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    executor_.write(graph.samples, written, chunks[index].samples.first(samples[index]));
    written += samples[index];
  }
  places_.resize(places_used_ - first_place);
  std::iota(places_.begin(), places_.end(), first_place);
  executor_.write_indices(graph.places, places_);
  executor_.run(graph.id);
}

std::vector<Recognized> TdtRecognizer::search() {
  unfinished_.clear();
  for (int slot = 0; slot < std::ssize(batch_); ++slot) {
    if (batch_[slot].rows > 0) unfinished_.push_back(slot);
  }
  speakers_ = unfinished_;
  spoken_.assign(speakers_.size(), config_.blank);
  predict(std::vector(speakers_.size(), kZeroSlot));
  while (!unfinished_.empty()) {
    choose();
    predict(speakers_);
  }

  std::vector<Recognized> results;
  for (const Hypothesis& hypothesis : batch_) {
    Recognized& result = results.emplace_back(Recognized{hypothesis.ticket, {}, words_of(hypothesis.tokens, pieces_)});
    for (const Token& token : hypothesis.tokens) result.tokens.push_back(token.id);
  }
  batch_.clear();
  places_used_ = 0;
  return results;
}

void TdtRecognizer::predict(std::span<const int> from_slots) {
  if (speakers_.empty()) return;
  const Graphs::Predictor& graph = graphs_.predictor;
  executor_.set_lengths(graph.space, std::array{static_cast<int>(speakers_.size())});
  executor_.write_indices(graph.tokens, spoken_);
  executor_.write_indices(graph.from_slots, from_slots);
  executor_.write_indices(graph.to_slots, speakers_);
  executor_.run(graph.id);
}

void TdtRecognizer::choose() {
  places_.clear();
  for (const int slot : unfinished_) places_.push_back(batch_[slot].first_place + batch_[slot].row);
  const Graphs::Joint& graph = graphs_.joint;
  executor_.set_lengths(graph.space, std::array{static_cast<int>(unfinished_.size())});
  executor_.write_indices(graph.places, places_);
  executor_.write_indices(graph.slots, unfinished_);
  executor_.run(graph.id);

  const std::span<const float> tokens = executor_.read(graph.token_choices);
  const std::span<const float> durations = executor_.read(graph.duration_choices);
  speakers_.clear();
  spoken_.clear();
  for (std::size_t index = 0; index < unfinished_.size(); ++index) {
    if (!std::isfinite(tokens[2 * index + 1] + durations[2 * index + 1])) {
      throw Error(ErrorCode::bad_model, "it gave a score that is not a number, so its weights are damaged");
    }
    advance(unfinished_[index], static_cast<int>(tokens[2 * index]), tokens[2 * index + 1],
            config_.durations[static_cast<std::size_t>(durations[2 * index])]);
  }
  std::erase_if(unfinished_, [&](int slot) { return batch_[slot].row >= batch_[slot].rows; });
}

void TdtRecognizer::advance(int slot, int token, float log_probability, int duration) {
  Hypothesis& hypothesis = batch_[slot];
  const bool spoke = token != config_.blank;
  if (spoke) {
    const auto time_of = [&](int row) { return std::min(row * config_.row_seconds(), hypothesis.seconds); };
    hypothesis.tokens.push_back({token, time_of(hypothesis.row), time_of(hypothesis.row + duration), log_probability});
  }
  if (duration == 0 && (!spoke || ++hypothesis.tokens_at_row == config_.max_symbols_per_row)) duration = 1;
  if (duration > 0) hypothesis.tokens_at_row = 0;
  hypothesis.row += duration;
  if (spoke && hypothesis.row < hypothesis.rows) {
    speakers_.push_back(slot);
    spoken_.push_back(token);
  }
}

}  // namespace voxmill::parakeet
