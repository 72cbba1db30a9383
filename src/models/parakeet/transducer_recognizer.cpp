#include "models/parakeet/transducer_recognizer.h"

#include <array>
#include <bitset>
#include <numeric>
#include <utility>

#include "models/terms/mended_words.h"

namespace voxmill::parakeet {
namespace {

// Detours can make more rows than one run takes.
template <typename Item>
std::span<const Item> one_run(const std::vector<Item>& items, std::size_t first, const Graphs& graphs) {
  return std::span(items).subspan(first, std::min<std::size_t>(graphs.limits.chunks, items.size() - first));
}

}  // namespace

void TransducerRecognizer::encode(std::span<const ChunkRequest> chunks) {
  for_each_pass(chunks, config_, graphs_, executor_, [this](const EncoderPass& pass) { encode(pass); });
}

void TransducerRecognizer::encode(const EncoderPass& pass) {
  const int first_place = places_used_;
  for (std::size_t index = 0; const Hypothesis& hypothesis : pass.hypotheses) {
    const PhraseLists& terms = pass.chunks[index++]->options.key_terms;
    batch_.push_back({places_used_, terms, TermSearch(terms, kTermBias), {{hypothesis, graphs_.zero_slot()}}});
    places_used_ += hypothesis.rows;
  }
  if (places_used_ == first_place) return;
  places_.resize(places_used_ - first_place);
  std::iota(places_.begin(), places_.end(), first_place);
  executor_.write_indices(pass.graph.places, places_);
  executor_.run(pass.graph.id);
}

std::vector<Recognized> TransducerRecognizer::search() {
  search_to_the_ends();
  std::vector<Recognized> results;
  results.reserve(batch_.size());
  std::vector<std::size_t> turned;
  for (Chunk& chunk : batch_) {
    Hypothesis& hypothesis = chunk.paths[0].hypothesis;
    results.push_back(hypothesis.result(pieces_));
    if (!chunk.search.has_turned()) continue;
    // A second search, without the terms, shows what they have replaced.
    turned.push_back(results.size() - 1);
    hypothesis.tokens.clear();
    chunk.paths[0] = {hypothesis, graphs_.zero_slot()};
    chunk.search = TermSearch({}, kTermBias);
  }
  search_to_the_ends();
  for (const std::size_t at : turned) {
    const std::vector<Word> heard = batch_[at].paths[0].hypothesis.result(pieces_).words;
    results[at].words = with_terms_mended(heard, results[at].words, batch_[at].terms, kSureWord, Times::of_heard);
  }
  batch_.clear();
  places_used_ = 0;
  return results;
}

void TransducerRecognizer::search_to_the_ends() {
  for (int chunk = 0; chunk < std::ssize(batch_); ++chunk) {
    Path& path = batch_[chunk].paths[0];
    if (path.has_ended()) continue;
    unfinished_.push_back(chunk);
    plan_prediction(path, config_.blank, slot_of(chunk, 0));
  }
  while (!unfinished_.empty()) {
    predict();
    running_.clear();
    for (const int chunk : unfinished_) {
      for (int path = 0; path < std::ssize(batch_[chunk].paths); ++path) {
        if (batch_[chunk].paths[path].has_ended()) {
          batch_[chunk].search.offer_end(path);
        } else {
          running_.push_back({chunk, path});
        }
      }
    }
    for (std::size_t first = 0; first < running_.size(); first += graphs_.limits.chunks) {
      choose(one_run(running_, first, graphs_));
    }
    for (const int chunk : unfinished_) advance(chunk);
    std::erase_if(unfinished_,
                  [&](int chunk) { return batch_[chunk].paths.size() == 1 && batch_[chunk].paths[0].has_ended(); });
  }
}

void TransducerRecognizer::plan_prediction(Path& path, int token, int slot) {
  spoken_.push_back(token);
  from_slots_.push_back(std::exchange(path.slot, slot));
  to_slots_.push_back(slot);
}

void TransducerRecognizer::predict() {
  const Graphs::Predictor& graph = graphs_.predictor;
  for (std::size_t first = 0; first < spoken_.size(); first += graphs_.limits.chunks) {
    executor_.set_lengths(graph.space, std::array{static_cast<int>(one_run(spoken_, first, graphs_).size())});
    executor_.write_indices(graph.tokens, one_run(spoken_, first, graphs_));
    executor_.write_indices(graph.from_slots, one_run(from_slots_, first, graphs_));
    executor_.write_indices(graph.to_slots, one_run(to_slots_, first, graphs_));
    executor_.run(graph.id);
  }
  for (std::vector<int>* list : {&spoken_, &from_slots_, &to_slots_}) list->clear();
}

void TransducerRecognizer::choose(std::span<const PathId> paths) {
  for (std::vector<int>* list : {&places_, &slots_, &alphabets_}) list->clear();
  for (const auto [chunk, number] : paths) {
    const Path& path = batch_[chunk].paths[number];
    places_.push_back(batch_[chunk].first_place + path.row);
    slots_.push_back(path.slot);
    alphabets_.push_back(path.hypothesis.alphabets);
  }
  const Graphs::Joint& graph = graphs_.joint;
  executor_.set_lengths(graph.space, std::array{static_cast<int>(paths.size())});
  executor_.write_indices(graph.places, places_);
  executor_.write_indices(graph.slots, slots_);
  executor_.write_indices(graph.tokens.alphabets, alphabets_);
  executor_.run(graph.id);

  const bool has_durations = config_.head == Head::tdt;
  tokens_.read(graph.tokens, executor_, alphabets_, pieces_);
  const std::span<const float> durations = has_durations ? executor_.read(graph.duration_choices) : std::span<float>();
  const TermSearch::Spelling spelling = [this](int token) {
    return token == config_.blank ? "" : spaced(pieces_[token]);
  };
  for (std::size_t row = 0; row < paths.size(); ++row) {
    Chunk& chunk = batch_[paths[row].chunk];
    chunk.paths[paths[row].path].duration = has_durations ? config_.durations[choice_at(durations, row).index] : 0;
    chunk.search.offer(paths[row].path, tokens_.chosen(row), tokens_.candidates(row), spelling);
  }
}

void TransducerRecognizer::advance(int chunk) {
  std::vector<Path>& paths = batch_[chunk].paths;
  const std::span<const TermSearch::Move> moves = batch_[chunk].search.advance();
  batch_[chunk].search.rearrange(paths);
  // A lone path steps its slot in place. Several may share one, so they step into slots that none of them reads.
  std::bitset<kSlotsPerChunk> is_taken;
  for (const Path& path : paths) is_taken[path.slot / graphs_.limits.chunks] = paths.size() > 1;
  int free = 0;
  for (std::size_t at = 0; at < paths.size(); ++at) {
    if (paths[at].has_ended() || !take(paths[at], moves[at].token)) continue;
    while (is_taken[free]) ++free;
    plan_prediction(paths[at], moves[at].token.index, slot_of(chunk, free++));
  }
}

// Returns whether the path needs a new prediction.
bool TransducerRecognizer::take(Path& path, Choice token) const {
  const bool spoke = token.index != config_.blank;
  int duration = path.duration;
  if (spoke) {
    const int length = config_.head == Head::tdt ? duration : 1;
    path.hypothesis.add(token.index, path.row, path.row + length, token.log_probability);
  }
  if (duration == 0 && (!spoke || ++path.tokens_at_row == config_.max_symbols_per_row)) duration = 1;
  if (duration > 0) path.tokens_at_row = 0;
  path.row += duration;
  return spoke && !path.has_ended();
}

}  // namespace voxmill::parakeet
