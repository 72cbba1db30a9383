#include "speech/chunker.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "models/speech_model.h"
#include "speech/energy_detector.h"
#include "speech/sample_source.h"
#include "speech/voice_detector.h"

namespace voxmill {
namespace {

// In frames.
constexpr int kSecond = SoundFrame::kPerSecond;
constexpr int kLongPause = kLongPauseSeconds * kSecond;
constexpr int kLongestWholePause = kSecond / 2;  // it may be a faint consonant, or a hesitation within a phrase
constexpr int kMaxChunk = kMaxChunkSamples / SoundFrame::kSamples;
constexpr int kEarliestCut = 15 * kSecond;
constexpr int kShortestTail = 5 * kSecond;  // less gives the model too little context
constexpr int kOverlap = static_cast<int>(kOverlapSeconds * kSecond);

// Given less, Whisper invents a word.
constexpr double kShortestSpeechSeconds = 0.09;

double seconds_at(std::int64_t frame, int sample) {
  return static_cast<double>(frame * SoundFrame::kSamples + sample) / SampleSource::kSampleRate;
}

}  // namespace

Chunker Chunker::usual(std::function<void(Chunk)> on_chunk, bool has_rough_times) {
  const VoiceModel* voices = VoiceModel::carried();
  if (voices == nullptr) return {std::move(on_chunk), std::make_unique<EnergyDetector>(), kRoomyPauses};
  return {std::move(on_chunk), std::make_unique<VoiceDetector>(*voices), has_rough_times ? kRoomyPauses : kShortPauses};
}

void Chunker::push(std::span<const float> samples) {
  framer_.push(samples, [this](const SoundFrame& frame) { detect(frame); });
}

void Chunker::push_measured(const SoundFrame& frame) {
  detector_->push_measured(frame);
  take_detected();
}

void Chunker::finish() {
  framer_.finish([this](const SoundFrame& frame) { detect(frame); });
  detector_->finish();
  take_detected();
  const auto is_marked = [](const SoundFrame& frame, bool is_speech) { return frame.is_speech == is_speech; };
  if (std::search_n(opening_.begin(), opening_.end(), kLongPause + 1, false, is_marked) != opening_.end()) {
    pauses_ = kRoomyPauses;  // a few words are heard better with some quiet around them
    shorten_opening();
  }
  kept_.insert(kept_.end(), opening_.begin(), opening_.end());
  end_pause();
  while (std::ssize(kept_) > kMaxChunk) cut_by(std::min(kMaxChunk, static_cast<int>(kept_.size()) - kShortestTail));
  emit(static_cast<int>(kept_.size()), false);
}

void Chunker::detect(const SoundFrame& frame) {
  detector_->push(frame);
  take_detected();
}

void Chunker::take_detected() {
  while (const std::optional<SoundFrame> frame = detector_->pop()) take(*frame);
}

void Chunker::take(const SoundFrame& frame) {
  if (has_shortened_) return shorten(frame);
  opening_.push_back(frame);
  if (std::ssize(opening_) > kMaxChunk) shorten_opening();
}

void Chunker::shorten_opening() {
  has_shortened_ = true;
  for (const SoundFrame& early : std::exchange(opening_, {})) shorten(early);
}

void Chunker::shorten(const SoundFrame& frame) {
  if (!frame.is_speech) {
    pause_.push_back(frame);
    if (++pause_frames_ > kLongestWholePause)
      pause_.erase(pause_.begin() + pauses_.after_speech, pause_.end() - pauses_.before_speech);
    return;
  }
  end_pause();
  kept_.push_back(frame);
  while (std::ssize(kept_) >= kMaxChunk + kShortestTail) cut_by(kMaxChunk);
}

void Chunker::end_pause() {
  kept_.insert(kept_.end(), pause_.begin(), pause_.end());
  pause_.clear();
  pause_frames_ = 0;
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
    const auto removed = static_cast<float>(kept_[cut].number - kept_[cut - 1].number - 1);
    const float level =
        mean_level(cut, 4) + mean_level(cut, 16) - kBonusForLongPause * std::min(1.0F, removed / kSecond);
    if (level <= quietest) {
      quietest = level;
      best = cut;
    }
  }
  return best;
}

// The closure of a stop, as in "apple", is silent for up to 0.1 s, so a pause must be longer.
bool Chunker::is_in_pause(int cut) const {
  constexpr int kReach = 4;
  constexpr float kBelowSpeech = 20;
  const auto loudest = [&](int reach) {
    return std::ranges::max_element(kept_.begin() + cut - reach, kept_.begin() + cut + reach, {}, &SoundFrame::decibels)
        ->decibels;
  };
  return std::ranges::none_of(kept_.begin() + cut - kReach, kept_.begin() + cut + kReach, &SoundFrame::is_speech) ||
         loudest(kReach) < loudest(kSecond) - kBelowSpeech;
}

void Chunker::cut_by(int latest) {
  if (const int cut = best_cut(kEarliestCut, latest); is_in_pause(cut)) return emit(cut, false);
  emit(best_cut(kEarliestCut, latest - kOverlap) + kOverlap, true);
}

void Chunker::emit(int frames, bool overlaps_next) {
  Chunk chunk{.overlapped_cut = std::exchange(overlapped_cut_, std::nullopt),
              .overlaps_next = overlaps_next,
              .ends_recording = frames > 0 && frames == std::ssize(kept_)};
  chunk.samples.reserve(std::size_t{SoundFrame::kSamples} * frames);
  bool is_audible = false;
  std::for_each_n(kept_.begin(), frames, [&](const SoundFrame& frame) {
    chunk.samples.insert(chunk.samples.end(), frame.samples.begin(), frame.samples.begin() + frame.count);
    // Silero's step may start a frame before the sound.
    const bool follows_voice = !chunk.voice.empty() && chunk.voice.back();
    chunk.speech.push_back(frame.is_speech && (frame.is_sound || (frame.is_voice && follows_voice)));
    chunk.voice.push_back(frame.is_voice);
    chunk.speech_seconds += frame.is_speech ? 1.0 / kSecond : 0;
    chunk.decibels.push_back(frame.decibels);
    chunk.times.append(seconds_at(frame.number, 0), seconds_at(frame.number, frame.count));
    is_audible |= frame.decibels > EnergyDetector::kInaudibleDecibels;
  });
  if (overlaps_next) overlapped_cut_ = seconds_at(kept_[frames - kOverlap].number, 0);
  kept_.erase(kept_.begin(), kept_.begin() + frames - (overlaps_next ? 2 * kOverlap : 0));
  // A very short recording has no floor to judge by, so the model hears it if anyone could.
  if (has_shortened_ ? chunk.speech_seconds > kShortestSpeechSeconds : is_audible) on_chunk_(std::move(chunk));
}

}  // namespace voxmill
