#include "runtime/hearing.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/sample_source.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// In seconds. The first round hears the words around a gap, which keep the model in their language, and the second not.
constexpr double kContext = 1.5;
constexpr double kAroundVoice = 0.35;
constexpr double kLongestRetry = 12;

// Rough times cost a pass of their own, which a short clip is spared: it is heard again only if it has no words at all.
constexpr double kShortClip = 20;

// They bound what noise and music can cost.
constexpr int kMostRetries = 6;
constexpr int kMostRoughRetries = 3;

// A model that is asked twice about a noise will find a word in it, but not a confident one.
constexpr double kLeastMeanConfidence = 0.7;
constexpr double kLeastRoughConfidence = 0.5;  // Whisper is less sure of all that it writes

std::size_t samples_in(double seconds) { return static_cast<std::size_t>(seconds * SampleSource::kSampleRate); }

// The most words that end `before` and also begin `after`.
std::ptrdiff_t shared_words(std::span<const Word> before, std::span<const Word> after) {
  std::size_t count = std::min(before.size(), after.size());
  while (count > 0 && !std::ranges::equal(before.last(count), after.first(count), are_same_word)) --count;
  return static_cast<std::ptrdiff_t>(count);
}

float decibels_of(const Word& word, std::span<const float> samples) {
  constexpr double kAround = 0.04;
  const std::size_t end = std::min(samples.size(), samples_in(word.end + kAround));
  const std::size_t start = std::min(end, samples_in(std::max(0.0, word.start - kAround)));
  double energy = 1e-12;
  for (const float sample : samples.first(end).subspan(start)) energy += static_cast<double>(sample) * sample;
  return static_cast<float>(10 * std::log10(energy / static_cast<double>(end - start + 1)));
}

}  // namespace

Hearing::Hearing(Chunk chunk, RecognitionOptions options, bool times_are_rough)
    : chunk_(std::move(chunk)),
      options_(std::move(options)),
      times_are_rough_(times_are_rough),
      ignores_times_(times_are_rough && chunk_.is_whole_recording && seconds() <= kShortClip) {
  options_.needs_word_times |= !ignores_times_;
}

double Hearing::seconds() const { return static_cast<double>(chunk_.samples.size()) / SampleSource::kSampleRate; }

std::span<const float> Hearing::samples() const {
  if (retries_.empty()) return chunk_.samples;
  const TimeSpan heard = retries_.front().heard;
  return std::span(chunk_.samples).first(samples_in(heard.end)).subspan(samples_in(heard.start));
}

std::vector<WordlessSpeech> Hearing::wordless_speech() const {
  if (ignores_times_ && !text_.words.empty()) return {};
  return find_wordless_speech(chunk_, text_.words, times_are_rough_);
}

bool Hearing::take(Recognized result) {
  if (retries_.empty()) {
    text_ = std::move(result);
    // The model would be sure of an echo of the prompt, and so unsure of a term that its words would be dropped.
    options_.prompt.clear();
    options_.key_terms.clear();
    if (!text_.words.empty()) options_.language = text_.language.empty() ? options_.language : text_.language;
  } else {
    if (text_.words.empty()) text_.language = result.language;
    if (result.doubt == Doubt::none) insert(std::move(result.words), retries_.front());
    retries_.pop_front();
  }
  if (retries_.empty() && rounds_ < (times_are_rough_ ? 1 : 2)) plan_retries();
  return !retries_.empty();
}

void Hearing::plan_retries() {
  const bool is_first = rounds_++ == 0;
  for (const auto& [gap, voice] : wordless_speech()) {
    const TimeSpan close{std::max(gap.start, voice.start - kAroundVoice), std::min(gap.end, voice.end + kAroundVoice)};
    if (close.length() <= kLongestRetry) {
      const double context = is_first && !text_.words.empty() ? kContext : 0;
      if (is_first || !text_.words.empty()) plan_retry({close.start - context, close.end + context}, gap);
    } else if (is_first && !ignores_times_) {
      const double middle = (close.start + close.end) / 2;
      plan_retry({close.start, middle + kContext}, {gap.start, middle});
      plan_retry({middle - kContext, close.end}, {middle, gap.end});
    } else if (is_first) {
      plan_retry(close, gap);
    }
  }
}

void Hearing::plan_retry(TimeSpan heard, TimeSpan wanted) {
  constexpr double kShift = 0.04;  // half of a row of Parakeet's, which changes all its features
  if (++retries_planned_ > (times_are_rough_ ? kMostRoughRetries : kMostRetries)) return;
  heard = {std::max(0.0, heard.start), std::min(seconds(), heard.end)};
  if (heard.length() == seconds()) heard.start = kShift;
  retries_.push_back({heard, wanted});
}

void Hearing::insert(std::vector<Word> found, const Retry& retry) {
  for (Word& word : found) {
    word.start += retry.heard.start;
    word.end += retry.heard.start;
  }
  std::vector<Word>& words = text_.words;
  const auto place = std::ranges::lower_bound(words, (retry.wanted.start + retry.wanted.end) / 2, {}, &Word::middle);
  const TimeSpan room{place == words.begin() ? 0 : place[-1].end, place == words.end() ? seconds() : place->start};
  if (!ignores_times_) {
    std::erase_if(found, [&](const Word& word) {
      return word.middle() <= std::max(room.start, retry.wanted.start) ||
             word.middle() > std::min(room.end, retry.wanted.end);
    });
  }
  if (times_are_rough_) {
    found.erase(found.begin(), found.begin() + shared_words({words.begin(), place}, found));
    found.erase(found.end() - shared_words(found, {place, words.end()}), found.end());
  }
  double confidence = 0;
  for (Word& word : found) {
    word.start = std::clamp(word.start, room.start, room.end);
    word.end = std::clamp(word.end, room.start, room.end);
    confidence += word.confidence;
  }
  const double least = times_are_rough_ ? kLeastRoughConfidence : kLeastMeanConfidence;
  if (confidence >= least * static_cast<double>(found.size())) {
    words.insert(place, found.begin(), found.end());
  }
}

ChunkText Hearing::finish() && {
  const TimeMap& times = chunk_.times;
  std::vector<Warning> warnings;
  if (text_.doubt == Doubt::bad_text) {
    warnings.push_back(
        {"doubtful_text", "the model repeated itself, was unsure or ran out of room", times.start(), times.end()});
  } else if (text_.doubt == Doubt::no_speech && text_.words.empty()) {
    warnings.push_back({"no_speech", "the model heard sound but no speech", times.start(), times.end()});
  } else {
    for (const WordlessSpeech& missed : wordless_speech()) {
      warnings.push_back({"missed_speech", "a voice or music gave no words", times.in_recording(missed.voice.start),
                          times.in_recording(missed.voice.end)});
    }
  }
  for (Word& word : text_.words) {
    word.decibels = decibels_of(word, chunk_.samples);
    times.place(word);
  }
  return {std::move(text_.words), std::move(text_.language), std::move(warnings), chunk_.overlapped_cut};
}

}  // namespace voxmill
