#include "models/whisper/recognizer.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/error.h"

namespace voxmill::whisper {
namespace {

int take_lowest(std::set<int>& numbers) {
  if (numbers.empty()) throw Error(ErrorCode::internal, "more chunks than a batch holds");
  return numbers.extract(numbers.begin()).value();
}

}  // namespace

WindowRecognizer::WindowRecognizer(const Config& config, const Graphs& graphs, const Vocabulary& vocabulary,
                                   Executor& executor)
    : config_(config), graphs_(graphs), vocabulary_(vocabulary), executor_(executor), run_(config, graphs, executor) {
  for (int slot = 0; slot < graphs.limits.chunks; ++slot) free_slots_.insert(slot);
  for (int lane = 0; lane < graphs.lanes; ++lane) free_lanes_.insert(lane);
}

void WindowRecognizer::encode(std::span<const ChunkRequest> chunks) {
  for (const ChunkRequest& chunk : chunks) {
    encode_into(windows_.emplace_back(config_, vocabulary_, chunk, take_lowest(free_slots_)).slot(), chunk.samples);
  }
}

void WindowRecognizer::encode_into(int slot, std::span<const float> samples) {
  // The window is padded with zeros to 30 s, but frames that would hold only those are not computed.
  const int count = static_cast<int>(samples.size());
  const int frames = std::min(kWindowFrames, divide_up(count + config_.mel.window / 2, config_.mel.hop));
  const int padded = std::min(kMaxChunkSamples, frames * config_.mel.hop + config_.mel.window / 2);

  const Graphs::Encoder& graph = graphs_.encoder;
  executor_.set_lengths(graph.sample_space, std::array{padded});
  executor_.set_lengths(graph.heard_space, std::array{frames});
  executor_.set_lengths(graph.frame_space, std::array{kWindowFrames});
  executor_.set_lengths(graph.row_space, std::array{kWindowRows});
  executor_.write(graph.samples, 0, samples);
  executor_.write(graph.samples, count, std::vector<float>(padded - count));
  std::vector<int> rows(kWindowRows);
  std::iota(rows.begin(), rows.end(), 0);
  executor_.write_indices(graph.positions, rows);
  std::iota(rows.begin(), rows.end(), slot * kWindowRows);
  executor_.write_indices(graph.cache_indices, rows);
  executor_.run(graph.id);
}

std::vector<Recognized> WindowRecognizer::search() {
  while (std::ranges::none_of(windows_, &Window::is_done)) step();
  std::vector<Recognized> results;
  windows_.remove_if([&](Window& window) {
    if (!window.is_done()) return false;
    results.push_back(window.result());
    free_slots_.insert(window.slot());
    free_lanes_.insert(window.lanes().begin(), window.lanes().end());
    return true;
  });
  return results;
}

// The oldest window always has its lanes and room in the run, so none waits for ever.
void WindowRecognizer::step() {
  run_.clear();
  asked_.clear();
  for (Window& window : windows_) {
    if (window.lanes().empty()) {
      if (std::ssize(free_lanes_) < window.lanes_wanted()) break;
      while (std::ssize(window.lanes()) < window.lanes_wanted()) window.lanes().push_back(take_lowest(free_lanes_));
    }
    if (window.ask(run_)) asked_.push_back(&window);
  }
  run_.run();
  for (Window* window : asked_) window->take(run_);
}

}  // namespace voxmill::whisper
