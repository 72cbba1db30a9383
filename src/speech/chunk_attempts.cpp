#include "speech/chunk_attempts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/ascii.h"
#include "models/known_models.h"
#include "speech/cut_ending.h"
#include "speech/sample_source.h"
#include "speech/word_times.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// In seconds. The first round hears the words around a gap, which keep the model in their language, and the second not.
constexpr double kContext = 1.5;
constexpr double kAroundVoice = 0.35;
constexpr double kLongestRetry = 12;

// So much speech without words may be in another language, which the words around it would hide.
constexpr double kOwnLanguage = 1.5;

// The mean confidence below which words are taken for another language's sounds.
constexpr double kNonsense = 0.6;
constexpr double kSense = 0.75;
constexpr std::size_t kFewestWordsToJudge = 4;

double mean_confidence(std::span<const Word> words) {
  double sum = 0;
  for (const Word& word : words) sum += word.confidence;
  return sum / static_cast<double>(words.size());
}

// "$134" is written sooner than it is said, and the rest of its sound must not pass for skipped speech.
void allow_time_for_figures(std::span<Word> words, double seconds) {
  constexpr double kSecondsPerFigure = 0.5;
  for (std::size_t at = 0; at < words.size(); ++at) {
    Word& word = words[at];
    const auto digits = std::ranges::count_if(word.text, [](char byte) { return byte >= '0' && byte <= '9'; });
    if (digits == 0) continue;
    const double said_by = word.start + kSecondsPerFigure * static_cast<double>(digits + 1);
    word.end = std::max(word.end, std::min(said_by, at + 1 < words.size() ? words[at + 1].start : seconds));
  }
}

std::size_t samples_in(double seconds) { return static_cast<std::size_t>(seconds * SampleSource::kSampleRate); }

// The most words that end `before` and also begin `after`.
std::ptrdiff_t shared_words(std::span<const Word> before, std::span<const Word> after) {
  std::size_t count = std::min(before.size(), after.size());
  while (count > 0 && !std::ranges::equal(before.last(count), after.first(count), are_same_word)) --count;
  return static_cast<std::ptrdiff_t>(count);
}

// The end of a drawn-out "ho" or "see", heard by itself, is written as a word. After a digit, "oh" may be one.
bool is_rest_of_vowel(const Word& before, std::span<const Word> found) {
  const auto letters_of = [](const Word& word) {
    return ascii_lower_case(word.text.substr(0, word.text.find_last_not_of(".,?!") + 1));
  };
  const std::string last = letters_of(before);
  const std::string sound = letters_of(found.front());
  return found.size() == 1 && is_among(sound, "o oh oo ooh e ee eh ah aah") && last.ends_with(sound.front()) &&
         !is_among(last, "zero two");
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

ChunkAttempts::ChunkAttempts(Chunk chunk, RecognitionOptions options, RetryPolicy policy)
    : chunk_(std::move(chunk)), options_(std::move(options)), policy_(policy) {}

double ChunkAttempts::seconds() const { return static_cast<double>(chunk_.samples.size()) / SampleSource::kSampleRate; }

std::span<const float> ChunkAttempts::samples() const {
  if (retries_.empty()) return chunk_.samples;
  const TimeSpan heard = retries_.front().heard;
  return std::span(chunk_.samples).first(samples_in(heard.end)).subspan(samples_in(heard.start));
}

std::vector<WordlessSpeech> ChunkAttempts::wordless_speech() const {
  return find_wordless_speech(chunk_, text_.words, policy_.has_rough_times);
}

bool ChunkAttempts::take(Recognized result) {
  const bool has_changed =
      !options_.language.empty() && !result.language.empty() && result.language != options_.language;
  const double heard = static_cast<double>(samples().size()) / SampleSource::kSampleRate;
  effort_.padding += std::max(0.0, policy_.window_seconds - heard);
  if (retries_.empty()) {
    effort_.speech = std::min(heard, chunk_.speech_seconds);
    effort_.pauses = heard - effort_.speech;
    text_ = std::move(result);
    if (has_changed && !text_.words.empty()) later_languages_.push_back(text_.language);
    if (!policy_.has_rough_times) allow_time_for_figures(text_.words, seconds());
    // The model would be sure of an echo of the prompt, and so unsure of a term that its words would be dropped.
    options_.prompt.clear();
    options_.key_terms.clear();
    if (!text_.words.empty()) options_.language = text_.language.empty() ? options_.language : text_.language;
  } else {
    effort_.retries += heard;
    if (text_.words.empty()) text_.language = result.language;
    const bool has_added = result.doubt == Doubt::none && insert(std::move(result.words), retries_.front());
    if (has_changed && has_added) later_languages_.push_back(result.language);
    retries_.pop_front();
  }
  if (retries_.empty() && rounds_ < policy_.rounds) plan_retries();
  return !retries_.empty();
}

void ChunkAttempts::plan_retries() {
  const bool is_first = rounds_++ == 0;
  for (const auto& [gap, voice] : wordless_speech()) {
    const TimeSpan close{std::max(gap.start, voice.start - kAroundVoice), std::min(gap.end, voice.end + kAroundVoice)};
    if (close.length() <= kLongestRetry) {
      const bool needs_context = !options_.may_change_language || voice.length() < kOwnLanguage;
      const double context = is_first && needs_context && !text_.words.empty() ? kContext : 0;
      if (is_first || !text_.words.empty()) plan_retry({close.start - context, close.end + context}, gap);
    } else if (is_first) {
      const double middle = (close.start + close.end) / 2;
      plan_retry({close.start, middle + kContext}, {gap.start, middle});
      plan_retry({middle - kContext, close.end}, {middle, gap.end});
    }
  }
}

void ChunkAttempts::plan_retry(TimeSpan heard, TimeSpan wanted) {
  constexpr double kShift = 0.04;  // half of a row of Parakeet's, which changes all its features
  if (++retries_planned_ > policy_.most_retries) return;
  heard = {std::max(0.0, heard.start), std::min(seconds(), heard.end)};
  if (heard.length() == seconds()) heard.start = kShift;
  retries_.push_back({heard, wanted});
}

bool ChunkAttempts::insert(std::vector<Word> found, const Retry& retry) {
  for (Word& word : found) {
    word.start += retry.heard.start;
    word.end += retry.heard.start;
  }
  std::vector<Word>& words = text_.words;
  const auto place = std::ranges::lower_bound(words, (retry.wanted.start + retry.wanted.end) / 2, {}, &Word::middle);
  const TimeSpan room{place == words.begin() ? 0 : place[-1].end, place == words.end() ? seconds() : place->start};
  std::erase_if(found, [&](const Word& word) {
    return word.middle() <= std::max(room.start, retry.wanted.start) ||
           word.middle() > std::min(room.end, retry.wanted.end);
  });
  if (policy_.has_rough_times) {
    found.erase(found.begin(), found.begin() + shared_words({words.begin(), place}, found));
    found.erase(found.end() - shared_words(found, {place, words.end()}), found.end());
  }
  for (Word& word : found) {
    word.start = std::clamp(word.start, room.start, room.end);
    word.end = std::clamp(word.end, room.start, room.end);
  }
  if (found.empty() || mean_confidence(found) < policy_.least_confidence) return false;
  if (place != words.begin() && is_rest_of_vowel(place[-1], found)) {
    place[-1].end = found.back().end;
    return false;
  }
  words.insert(place, found.begin(), found.end());
  return true;
}

bool ChunkAttempts::is_all_in_doubt() const {
  // The last words may be guesses at a sentence that was cut off, so the others must be unsure too.
  constexpr std::size_t kEnding = 3;
  const std::span<const Word> words = text_.words;
  const bool seems_nonsense = text_.language.empty() && words.size() >= kFewestWordsToJudge &&
                              mean_confidence(words) < kNonsense &&
                              mean_confidence(words.first(words.size() - kEnding)) < kSense;
  return text_.doubt == Doubt::bad_text || seems_nonsense;
}

std::vector<Warning> ChunkAttempts::doubts() const {
  const TimeMap& times = chunk_.times;
  if (text_.doubt == Doubt::bad_text) {
    return {{"doubtful_text", "the model repeated itself, was unsure or ran out of room", times.start(), times.end()}};
  }
  if (text_.doubt == Doubt::no_speech && text_.words.empty()) {
    return {{"no_speech", "the model heard sound but no speech", times.start(), times.end()}};
  }
  // A model that names no language gives nonsense, or nothing, for one that it lacks.
  const std::string cure = fmt::format("for a language that this model lacks, use -m {}", model_with_most_languages());
  const bool names_no_language = text_.language.empty();
  if (is_all_in_doubt()) {
    return {{"unknown_language", "the model is unsure of most words; " + cure, times.start(), times.end()}};
  }
  std::vector<Warning> warnings;
  for (const WordlessSpeech& missed : wordless_speech()) {
    warnings.push_back({"missed_speech",
                        "a voice gave no words" + (names_no_language && text_.words.empty() ? "; " + cure : ""),
                        times.in_recording(missed.voice.start), times.in_recording(missed.voice.end)});
  }
  for (const Word& word : text_.words) {
    if (!names_no_language || word.text.find("\uFFFD") == std::string::npos) continue;
    warnings.push_back({"unknown_letter", "a word has a letter or a mark that the model cannot write",
                        times.in_recording(word.start), times.in_recording(word.end)});
  }
  return warnings;
}

ChunkText ChunkAttempts::finish() && {
  const TimeMap& times = chunk_.times;
  std::vector<Warning> warnings = doubts();
  // Where all the words are in doubt, the last ones are no worse.
  if (const auto cut = is_all_in_doubt() ? std::nullopt : drop_invented_ending(text_.words, chunk_)) {
    warnings.push_back({"cut_off",
                        "the recording stops during speech, and the model's guesses at the rest were left out",
                        times.in_recording(*cut), times.end()});
  }
  fit_to_sound(text_.words, chunk_, policy_.has_rough_times);
  for (Word& word : text_.words) {
    word.decibels = decibels_of(word, chunk_.samples);
    times.place(word);
  }
  return {std::move(text_.words), std::move(text_.language), std::move(warnings),
          chunk_.overlapped_cut,  later_languages_,          effort_};
}

}  // namespace voxmill
