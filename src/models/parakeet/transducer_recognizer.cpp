#include "models/parakeet/transducer_recognizer.h"

#include <array>
#include <numeric>

namespace voxmill::parakeet {

void TransducerRecognizer::encode(std::span<const ChunkRequest> chunks) {
  const Graphs::Encoder& graph = graphs_.encoder;
  const int first_place = places_used_;
  for (const Hypothesis& hypothesis : start_chunks(chunks, config_, graph, executor_)) {
    batch_.push_back({hypothesis, places_used_});
    places_used_ += hypothesis.rows;
  }
  if (places_used_ == first_place) return;
  places_.resize(places_used_ - first_place);
  std::iota(places_.begin(), places_.end(), first_place);
  executor_.write_indices(graph.places, places_);
  executor_.run(graph.id);
}

std::vector<Recognized> TransducerRecognizer::search() {
  unfinished_.clear();
  for (int slot = 0; slot < std::ssize(batch_); ++slot) {
    if (!batch_[slot].is_done()) unfinished_.push_back(slot);
  }
  speakers_ = unfinished_;
  spoken_.assign(speakers_.size(), config_.blank);
  predict(std::vector(speakers_.size(), kZeroSlot));
  while (!unfinished_.empty()) {
    choose();
    predict(speakers_);
  }

  std::vector<Recognized> results;
  results.reserve(batch_.size());
  for (const Slot& slot : batch_) results.push_back(slot.hypothesis.result(pieces_));
  batch_.clear();
  places_used_ = 0;
  return results;
}

void TransducerRecognizer::predict(std::span<const int> from_slots) {
  if (speakers_.empty()) return;
  const Graphs::Predictor& graph = graphs_.predictor;
  executor_.set_lengths(graph.space, std::array{static_cast<int>(speakers_.size())});
  executor_.write_indices(graph.tokens, spoken_);
  executor_.write_indices(graph.from_slots, from_slots);
  executor_.write_indices(graph.to_slots, speakers_);
  executor_.run(graph.id);
}

void TransducerRecognizer::choose() {
  places_.clear();
  alphabets_.clear();
  for (const int slot : unfinished_) {
    places_.push_back(batch_[slot].first_place + batch_[slot].row);
    alphabets_.push_back(batch_[slot].hypothesis.alphabets);
  }
  const Graphs::Joint& graph = graphs_.joint;
  executor_.set_lengths(graph.space, std::array{static_cast<int>(unfinished_.size())});
  executor_.write_indices(graph.places, places_);
  executor_.write_indices(graph.slots, unfinished_);
  executor_.write_indices(graph.tokens.alphabets, alphabets_);
  executor_.run(graph.id);

  const bool has_durations = config_.head == Head::tdt;
  read_tokens(graph.tokens, executor_, alphabets_, pieces_, tokens_);
  const std::span<const float> durations = has_durations ? executor_.read(graph.duration_choices) : std::span<float>();
  speakers_.clear();
  spoken_.clear();
  for (std::size_t index = 0; index < unfinished_.size(); ++index) {
    advance(unfinished_[index], tokens_[index],
            has_durations ? config_.durations[choice_at(durations, index).index] : 0);
  }
  std::erase_if(unfinished_, [&](int slot) { return batch_[slot].is_done(); });
}

void TransducerRecognizer::advance(int slot, Choice token, int duration) {
  Slot& chunk = batch_[slot];
  const bool spoke = token.index != config_.blank;
  if (spoke) {
    const int length = config_.head == Head::tdt ? duration : 1;
    chunk.hypothesis.add(token.index, chunk.row, chunk.row + length, token.log_probability);
  }
  if (duration == 0 && (!spoke || ++chunk.tokens_at_row == config_.max_symbols_per_row)) duration = 1;
  if (duration > 0) chunk.tokens_at_row = 0;
  chunk.row += duration;
  if (spoke && !chunk.is_done()) {
    speakers_.push_back(slot);
    spoken_.push_back(token.index);
  }
}

}  // namespace voxmill::parakeet
