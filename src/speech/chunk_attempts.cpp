#include "speech/chunk_attempts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/ascii.h"
#include "models/known_models.h"
#include "speech/cut_ending.h"
#include "speech/number_words.h"
#include "speech/sample_source.h"
#include "speech/sound_frame.h"
#include "speech/word_times.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// In seconds. The first round hears the words around a gap, which keep the model in their language, and the second not.
constexpr double kContext = 1.2;
constexpr double kAroundVoice = 0.35;
constexpr double kLongestRetry = 12;
constexpr double kHair = 0.01;   // to one side of a join
constexpr double kShift = 0.04;  // half of a row of Parakeet's, which changes all its features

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

bool is_too_unsure_for_fit(std::span<const Word> words) {
  constexpr double kLeastConfidence = 0.8;
  return words.empty() || mean_confidence(words) < kLeastConfidence;
}

// Such as a note of music that the detector let through.
bool is_noise_taken_for_word(std::span<const Word> words, const Chunk& chunk) {
  constexpr float kGuess = 0.3F;
  return words.size() == 1 && words[0].confidence < kGuess &&
         std::ranges::count(chunk.voice, true) < SoundFrame::kPerSecond / 5;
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
  // What a fit is unsure of, or has skipped, goes to the published encoder.
  options_.skips_fit = true;
  if (result.encoder == EncoderUsed::fitted && is_too_unsure_for_fit(result.words)) {
    effort_.retries += heard;
    return true;
  }
  if (retries_.empty()) {
    effort_.fitted_chunks = result.encoder == EncoderUsed::fitted ? 1 : 0;
    effort_.unfitted_chunks = result.encoder == EncoderUsed::published ? 1 : 0;
    effort_.speech = std::min(heard, chunk_.speech_seconds);
    effort_.pauses = heard - effort_.speech;
    text_ = std::move(result);
    if (has_changed && !text_.words.empty()) later_languages_.push_back(text_.language);
    if (is_noise_taken_for_word(text_.words, chunk_)) text_.words.clear();
    if (!policy_.has_rough_times) {
      allow_time_for_figures(text_.words, seconds());
      plan_confirmations();
      plan_divisions();
      hold_to_turns(text_.words, chunk_);
    }
    // The model would be sure of an echo of the prompt, and so unsure of a term that its words would be dropped.
    options_.prompt.clear();
    options_.key_terms.clear();
    if (!text_.words.empty()) options_.language = text_.language.empty() ? options_.language : text_.language;
  } else {
    effort_.retries += heard;
    if (text_.words.empty()) text_.language = result.language;
    const bool has_added = take_retry(result.doubt == Doubt::none ? std::move(result.words) : std::vector<Word>());
    if (has_changed && has_added) later_languages_.push_back(result.language);
  }
  if (retries_.empty() && rounds_ < policy_.rounds) plan_retries();
  return !retries_.empty();
}

bool ChunkAttempts::take_retry(std::vector<Word> found) {
  const Retry retry = retries_.front();
  retries_.pop_front();
  for (Word& word : found) {
    word.start += retry.heard.start;
    word.end += retry.heard.start;
  }
  std::vector<Word>& words = text_.words;
  if (retry.confirmations > 0) {
    drop_unconfirmed_number_words(words, found);
    // A second hearing that is as unsure settles nothing.
    if (retry.confirmations > 1 && !unsure_number_words(found).empty()) {
      retries_.push_front({.heard = {retry.heard.start - kShift / 2, retry.heard.end}, .confirmations = 1});
    }
    return false;
  }
  if (!retry.follows_number) {
    const bool has_added = insert(std::move(found), retry);
    if (std::vector<Word> earlier = std::exchange(undivided_, {}); !has_added && !earlier.empty())
      words = std::move(earlier);
    return has_added;
  }
  const double join = retry.wanted.start;
  const auto after = std::ranges::lower_bound(words, join, {}, &Word::start);
  if (after == words.begin() || !is_quantity(after[-1]) || found.empty() || !is_number(found.front())) return false;
  const auto number = after - 1;
  const double start = number == words.begin() ? 0 : number[-1].end;
  undivided_ = words;
  words.erase(number);
  if (insert(std::move(found), retry)) {
    retries_.push_front(
        {{std::max(chunk_.times.turn_around(join - kHair).start, start - kContext), join}, {start, join}});
  } else {
    words = std::exchange(undivided_, {});
  }
  return false;
}

void ChunkAttempts::plan_confirmations() {
  for (const TimeSpan& span : unsure_number_words(text_.words)) {
    const TimeSpan heard{std::max(0.0, span.start - kContext) + kShift, std::min(seconds(), span.end + kContext)};
    retries_.push_back({.heard = heard, .confirmations = 2});
  }
}

// With little left of the pause in "I was twenty. Five people came", the model writes 25. So each side is heard alone.
void ChunkAttempts::plan_divisions() {
  constexpr double kShortestHalf = 0.15;
  constexpr double kShortestRest = 0.3;
  const std::span<const Word> words = text_.words;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (!is_quantity(words[at])) continue;
    const double join = chunk_.times.turn_around(words[at].start + kShortestHalf).end;
    const double next = at + 1 < words.size() ? words[at + 1].start : seconds();
    if (next < join + kShortestRest) continue;
    retries_.push_back(
        {{join, std::min(chunk_.times.turn_around(join + kHair).end, next + kContext)}, {join, next}, false, true});
  }
}

void ChunkAttempts::plan_retries() {
  const bool is_first = rounds_++ == 0;
  for (const auto& [gap, voice, is_lone_turn, is_sure] : wordless_speech()) {
    const TimeSpan close{std::max(gap.start, voice.start - kAroundVoice), std::min(gap.end, voice.end + kAroundVoice)};
    if (is_lone_turn) {
      if (is_first) plan_retry(gap, gap, true);
    } else if (close.length() <= kLongestRetry) {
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

void ChunkAttempts::plan_retry(TimeSpan heard, TimeSpan wanted, bool is_lone_turn) {
  if (++retries_planned_ > policy_.most_retries) return;
  heard = {std::max(0.0, heard.start), std::min(seconds(), heard.end)};
  if (heard.length() == seconds()) heard.start = kShift;
  retries_.push_back({heard, wanted, is_lone_turn});
}

bool ChunkAttempts::insert(std::vector<Word> found, const Retry& retry) {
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
  if (found.empty()) return false;
  // A number's confidence is shared among its spellings.
  const bool is_first_half = !undivided_.empty() && !retry.follows_number;
  if (is_first_half ? !is_number(found.back()) : mean_confidence(found) < policy_.least_confidence) return false;
  if (place != words.begin() && is_rest_of_vowel(place[-1], found)) {
    place[-1].end = found.back().end;
    return false;
  }
  if (retry.is_lone_turn && found.size() == 1) {
    // The model may have written it after all, at the time of the turn beside it.
    for (auto near = place - (place == words.begin() ? 0 : 1); near != words.end() && near <= place; ++near) {
      if (!is_same_speech(*near, found[0])) continue;
      near->start = found[0].start;
      near->end = found[0].end;
      return false;
    }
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
    if (!missed.is_sure) continue;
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

ChunkText ChunkAttempts::finish(bool wants_pieces) && {
  const TimeMap& times = chunk_.times;
  std::vector<Warning> warnings = doubts();
  // Where all the words are in doubt, the last ones are no worse.
  if (const auto cut = is_all_in_doubt() ? std::nullopt : drop_invented_ending(text_.words, chunk_)) {
    warnings.push_back({"cut_off",
                        "the recording stops during speech, and the model's guesses at the rest were left out",
                        times.in_recording(*cut), times.end()});
  }
  fit_to_sound(text_.words, chunk_, policy_.has_rough_times);
  std::vector<PieceAudio> pieces = wants_pieces ? pieces_of(text_.words, chunk_) : std::vector<PieceAudio>();
  for (Word& word : text_.words) {
    word.decibels = decibels_of(word, chunk_.samples);
    times.place(word);
  }
  return {std::move(text_.words), std::move(text_.language),
          std::move(warnings),    chunk_.overlapped_cut,
          later_languages_,       effort_,
          std::move(pieces),      wants_pieces ? std::move(chunk_.samples) : std::vector<float>()};
}

}  // namespace voxmill
