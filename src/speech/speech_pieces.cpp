#include "speech/speech_pieces.h"

#include <algorithm>
#include <cmath>

#include "speech/sample_source.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// In seconds.
constexpr double kBreakPause = 0.3;
constexpr double kLongestPiece = 2;
constexpr double kShortestPiece = 0.4;

class PieceCutter {
 public:
  PieceCutter(std::span<const Word> words, const Chunk& chunk)
      : words_(words), placed_(words.begin(), words.end()), chunk_(chunk) {
    for (Word& word : placed_) chunk.times.place(word);
  }

  std::vector<PieceAudio> cut() && {
    for (std::size_t first = 0, end = 1; first < words_.size(); ++end) {
      if (end < words_.size() && pause_before(end) < kBreakPause && !ends_sentence(words_[end - 1].text)) continue;
      halve(first, end, true);
      first = end;
    }
    return std::move(pieces_);
  }

 private:
  double pause_before(std::size_t word) const { return placed_[word].start - placed_[word - 1].end; }

  void halve(std::size_t first, std::size_t end, bool follows_break) {
    const TimeSpan span{words_[first].start, words_[end - 1].end};
    if (end - first == 1 || span.length() <= kLongestPiece) {
      return add({.start = placed_[first].start, .end = placed_[end - 1].end, .follows_break = follows_break}, span);
    }
    const auto merit = [&](std::size_t word) {
      return 3 * pause_before(word) - std::abs(words_[word].start - (span.start + span.end) / 2);
    };
    std::size_t best = first + 1;
    for (std::size_t word = best; word < end; ++word) best = merit(word) > merit(best) ? word : best;
    halve(first, best, follows_break);
    halve(best, end, false);
  }

  void add(SpeechPiece piece, TimeSpan span) {
    const double seconds = std::clamp(span.length(), kShortestPiece, kLongestPiece);
    const auto sample_at = [&](double time) {
      return chunk_.samples.begin() +
             std::clamp<std::ptrdiff_t>(std::lround(time * SampleSource::kSampleRate), 0, std::ssize(chunk_.samples));
    };
    const double start = (span.start + span.end - seconds) / 2;
    piece.seconds = static_cast<float>(seconds);
    pieces_.push_back({std::move(piece), {sample_at(start), sample_at(start + seconds)}});
  }

  std::span<const Word> words_;
  std::vector<Word> placed_;  // in the recording
  const Chunk& chunk_;
  std::vector<PieceAudio> pieces_;
};

}  // namespace

std::vector<PieceAudio> pieces_of(std::span<const Word> words, const Chunk& chunk) {
  return PieceCutter(words, chunk).cut();
}

void append_pieces(std::vector<SpeechPiece>& pieces, std::vector<SpeechPiece> later, std::optional<double> cut) {
  if (cut && !later.empty()) {
    const int channel = later.front().channel;
    const auto has_earlier = [&] { return !pieces.empty() && pieces.back().channel == channel; };
    while (has_earlier() && pieces.back().start >= std::max(*cut, later.front().start)) pieces.pop_back();
    if (has_earlier()) {
      const double covered = std::min(*cut, pieces.back().end);
      std::erase_if(later, [&](const SpeechPiece& piece) { return piece.end <= covered; });
      for (SpeechPiece& piece : later) piece.start = std::max(piece.start, covered);
    }
  }
  std::ranges::move(later, std::back_inserter(pieces));
}

}  // namespace voxmill
