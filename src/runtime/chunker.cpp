#include "runtime/chunker.h"

#include <algorithm>
#include <limits>

#include "models/speech_model.h"
#include "runtime/sample_source.h"

namespace voxmill {
namespace {

// In frames.
constexpr int kSecond = SoundFrame::kPerSecond;
constexpr int kLongPause = 2 * kSecond;
constexpr int kKeptAfterSpeech = 10;
constexpr int kKeptBeforeSpeech = 15;
constexpr int kMaxChunk = kMaxChunkSamples / SoundFrame::kSamples;
constexpr int kEarliestCut = 15 * kSecond;
constexpr int kShortestTail = 5 * kSecond;  // less gives the model too little context

// Float files may hold anything. This is far above any real level, and far below an overflow in the features.
constexpr float kLoudestSample = 65536;

double seconds_at(std::int64_t frame, int sample) {
  return static_cast<double>(frame * SoundFrame::kSamples + sample) / SampleSource::kSampleRate;
}

}  // namespace

void Chunker::push(std::span<const float> samples) {
  for (const float sample : samples) {
    filling_.samples[filling_.count] = std::clamp(sample, -kLoudestSample, kLoudestSample);
    if (++filling_.count == SoundFrame::kSamples) detect();
  }
}

void Chunker::finish() {
  detector_.finish();
  detect();
  end_pause();
  while (std::ssize(kept_) > kMaxChunk) {
    emit(best_cut(kEarliestCut, std::min(kMaxChunk, static_cast<int>(kept_.size()) - kShortestTail)));
  }
  emit(static_cast<int>(kept_.size()));
}

void Chunker::detect() {
  if (filling_.count > 0) detector_.push(filling_);
  filling_.count = 0;
  ++filling_.number;
  while (const std::optional<SoundFrame> frame = detector_.pop()) shorten(*frame);
  while (std::ssize(kept_) >= kMaxChunk + kShortestTail) emit(best_cut(kEarliestCut, kMaxChunk));
}

void Chunker::shorten(const SoundFrame& frame) {
  if (frame.is_speech) {
    end_pause();
    kept_.push_back(frame);
    return;
  }
  pause_.push_back(frame);
  if (std::ssize(pause_) > kLongPause) pause_is_long_ = has_shortened_ = true;
  if (pause_is_long_) pause_.erase(pause_.begin() + kKeptAfterSpeech, pause_.end() - kKeptBeforeSpeech);
}

void Chunker::end_pause() {
  kept_.insert(kept_.end(), pause_.begin(), pause_.end());
  pause_.clear();
  pause_is_long_ = false;
}

// Quiet close by keeps a cut out of words, and quiet further off favours the end of a sentence.
int Chunker::best_cut(int earliest, int latest) const {
  const auto mean_level = [&](int cut, int reach) {
    float sum = 0;
    for (int at = cut - reach; at < cut + reach; ++at) sum += kept_[at].decibels;
    return sum / static_cast<float>(2 * reach);
  };
  int best = latest;
  float quietest = std::numeric_limits<float>::infinity();
  for (int cut = earliest; cut <= latest; ++cut) {
    constexpr float kBonusForLongPause = 30;
    const bool is_join = kept_[cut].number != kept_[cut - 1].number + 1;
    const float level = mean_level(cut, 4) + mean_level(cut, 16) - (is_join ? kBonusForLongPause : 0);
    if (level <= quietest) {
      quietest = level;
      best = cut;
    }
  }
  return best;
}

void Chunker::emit(int frames) {
  Chunk chunk;
  chunk.samples.reserve(std::size_t{SoundFrame::kSamples} * frames);
  bool may_hold_speech = false;
  for (; frames > 0; --frames) {
    const SoundFrame& frame = kept_.front();
    chunk.samples.insert(chunk.samples.end(), frame.samples.begin(), frame.samples.begin() + frame.count);
    chunk.times.append(seconds_at(frame.number, 0), seconds_at(frame.number, frame.count));
    // A very short recording has no floor to judge by, so the model hears it if anyone could.
    may_hold_speech |= frame.is_speech || (!has_shortened_ && frame.decibels > SpeechDetector::kInaudibleDecibels);
    kept_.pop_front();
  }
  if (may_hold_speech) on_chunk_(std::move(chunk));
}

}  // namespace voxmill
