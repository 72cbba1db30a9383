#include "models/whisper/decoder_run.h"

#include <array>
#include <cmath>

#include "base/error.h"

namespace voxmill::whisper {
namespace {

int count_of(const std::vector<int>& values) { return static_cast<int>(values.size()); }

}  // namespace

void DecoderRun::clear() {
  for (std::vector<int>* list : {&tokens_, &positions_, &places_, &histories_, &windows_, &picked_rows_, &masks_,
                                 &timed_rows_, &timed_windows_}) {
    list->clear();
  }
}

bool DecoderRun::has_room(int rows, int picks) const {
  return count_of(tokens_) + rows <= graphs_.decoder_rows && count_of(picked_rows_) + picks <= graphs_.most_picks;
}

void DecoderRun::add_row(int token, int slot, std::span<const int> history) {
  tokens_.push_back(token);
  positions_.push_back(static_cast<int>(history.size()) - 1);
  places_.push_back(history.back());
  histories_.insert(histories_.end(), history.begin(), history.end());
  histories_.resize(tokens_.size() * config_.positions, -1);
  windows_.push_back(slot * kWindowRows);
}

int DecoderRun::pick(Mask mask) {
  picked_rows_.push_back(count_of(tokens_) - 1);
  masks_.push_back(static_cast<int>(mask));
  return count_of(picked_rows_) - 1;
}

int DecoderRun::time() {
  timed_rows_.push_back(count_of(tokens_) - 1);
  timed_windows_.push_back(windows_.back());
  return count_of(timed_rows_) - 1;
}

void DecoderRun::run() {
  const Graphs::Decoder& graph = graphs_.decoder;
  executor_.set_lengths(graph.row_space, std::array{count_of(tokens_)});
  executor_.set_lengths(graph.pick_space, std::array{count_of(picked_rows_)});
  executor_.set_lengths(graph.timed_space, std::array{count_of(timed_rows_)});
  executor_.write_indices(graph.tokens, tokens_);
  executor_.write_indices(graph.positions, positions_);
  executor_.write_indices(graph.cache_indices, places_);
  executor_.write_indices(graph.histories, histories_);
  executor_.write_indices(graph.windows, windows_);
  executor_.write_indices(graph.picked_rows, picked_rows_);
  executor_.write_indices(graph.masks, masks_);
  executor_.write_indices(graph.timed_rows, timed_rows_);
  executor_.write_indices(graph.timed_windows, timed_windows_);
  executor_.run(graph.id);

  const std::span<const float> pairs = executor_.read(graph.choices);
  choices_.clear();
  for (std::size_t at = 0; at < pairs.size(); at += 2) {
    if (!std::isfinite(pairs[at + 1])) {
      throw Error(ErrorCode::bad_model, "it gave a score that is not a number, so its weights are damaged");
    }
    choices_.push_back({static_cast<int>(pairs[at]), pairs[at + 1]});
  }
}

std::span<const Choice> DecoderRun::choices(int pick) const {
  return std::span(choices_).subspan(std::size_t{kChoices} * pick, kChoices);
}

std::vector<ConstMatrix> DecoderRun::scores_by_head(int first_timed, int count) const {
  std::vector<ConstMatrix> heads;
  for (const Value scores : graphs_.decoder.scores) {
    const ConstMatrix layer{executor_.read(scores).data(), count_of(timed_rows_), scores.columns, scores.columns};
    for (int first = 0; first < layer.columns; first += kWindowRows) {
      heads.push_back(layer.row_range(first_timed, count).column_range(first, kWindowRows));
    }
  }
  return heads;
}

}  // namespace voxmill::whisper
