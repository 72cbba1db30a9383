#include "models/whisper/window.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "models/terms/mended_words.h"
#include "models/whisper/pauses.h"
#include "models/whisper/token_times.h"
#include "models/whisper/words.h"

namespace voxmill::whisper {
namespace {

constexpr int kMostTries = 6;
constexpr double kTemperatureStep = 0.2;
constexpr double kLeastMeanLogProbability = -1;
constexpr double kNoSpeechProbability = 0.6;

// A language is believed if the model is this sure of it, or has written this much good text in it. Music gets neither.
constexpr double kSureProbability = 0.9;
constexpr std::size_t kConvincingTokens = 12;

// It takes this much to leave the language heard so far.
constexpr double kChangingProbability = 0.8;

// A key term does not replace a word of this confidence.
constexpr float kSureWord = 0.75F;

// Fast English has about five. A loop that the model ends by itself has far more.
constexpr double kMostSpokenTokensPerSecond = 7;

// From the samples alone, so that a retry draws the same tokens in any batch.
std::uint32_t seed_of(std::span<const float> samples) {
  std::uint32_t seed = 0;
  for (const float sample : samples) seed = std::rotl(seed, 5) + std::bit_cast<std::uint32_t>(sample);
  return seed;
}

}  // namespace

std::vector<int> prompt_tokens(std::string_view prompt, const Config& config, const Vocabulary& vocabulary) {
  constexpr std::size_t kMostBytes = 2048;
  constexpr std::string_view kSpaces = " \t\r\n";
  const std::size_t first = prompt.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  prompt = prompt.substr(first, prompt.find_last_not_of(kSpaces) + 1 - first);
  std::vector<int> tokens;
  if (prompt.size() <= kMostBytes) tokens = vocabulary.tokens_of(fmt::format(" {}", prompt));
  if (tokens.empty() || std::ssize(tokens) > config.most_prompt_tokens()) {
    throw Error(ErrorCode::unsupported,
                "the prompt is longer than the {} tokens that Whisper takes, about {} English words; shorten it",
                config.most_prompt_tokens(), config.most_prompt_tokens() * 3 / 4);
  }
  tokens.insert(tokens.begin(), config.tokens.previous);
  return tokens;
}

Window::Window(const Config& config, const Vocabulary& vocabulary, const ChunkRequest& request, int slot)
    : config_(config),
      vocabulary_(vocabulary),
      ticket_(request.ticket),
      options_(request.options),
      on_language_(request.on_language),
      prompt_(prompt_tokens(options_.prompt, config, vocabulary)),
      seconds_(static_cast<double>(request.samples.size()) / config.mel.sample_rate),
      seed_(seed_of(request.samples)),
      row_powers_(row_powers(request.samples)),
      slot_(slot) {
  if (options_.may_change_language) return;
  if (!options_.language.empty()) {
    on_language_ = nullptr;
  } else if (!config.fixed_language.empty()) {
    options_.language = config.fixed_language;
    settle_language();
  }
  if (!options_.language.empty()) stage_ = Stage::start;
}

void Window::settle_language() {
  if (on_language_) std::exchange(on_language_, nullptr)(options_.language);
}

void Window::detect_language(const DecoderRun& run) {
  const int chosen = run.choices(answers_[kMasked])[0].index;
  const Choice unmasked = run.choices(answers_[kAfterStart])[0];
  const double probability = unmasked.index == chosen ? std::exp(unmasked.log_probability) : 0;
  const bool may_choose = options_.language.empty() || probability >= kChangingProbability;
  for (const auto& [code, token] : config_.tokens.languages) {
    if (token == chosen && may_choose) options_.language = code;
  }
  if (options_.language.empty()) throw Error(ErrorCode::bad_model, "it chose no language, so its weights are damaged");
  if (probability >= kSureProbability) settle_language();
  stage_ = Stage::start;
}

std::vector<int> Window::task_tokens() const {
  const SpecialTokens& tokens = config_.tokens;
  if (tokens.languages.empty()) return {tokens.start, tokens.no_timestamps};
  return {tokens.start, tokens.languages.at(options_.language),
          options_.translate || config_.always_translates ? tokens.translate : tokens.transcribe, tokens.no_timestamps};
}

// What a stage other than `extend` and `mend` feeds the decoder, all at once.
std::vector<int> Window::opening_tokens() const {
  if (stage_ == Stage::detect_language) return {config_.tokens.start};
  std::vector<int> tokens = task_tokens();
  if (stage_ == Stage::start && !is_probing_) tokens.insert(tokens.begin(), prompt_.begin(), prompt_.end());
  if (stage_ == Stage::align) tokens.insert(tokens.end(), text_.tokens.begin(), text_.tokens.end());
  return tokens;
}

std::vector<int> Window::first_lane(std::size_t positions) const {
  std::vector<int> places(positions);
  std::iota(places.begin(), places.end(), lanes_[0] * config_.positions);
  return places;
}

int Window::lanes_wanted() const {
  return std::max(options_.beam_size, options_.key_terms.empty() ? 1 : TermSearch::kMostPaths);
}

bool Window::ask_next_tokens(DecoderRun& run, std::span<Hypothesis* const> running) {
  const int count = static_cast<int>(running.size());
  if (!run.has_room(count, count)) return false;
  for (int at = 0; at < count; ++at) {
    // A lane's position is written once in a try, so it stays good for every hypothesis that descends from this one.
    std::vector<int>& history = running[at]->history;
    history.push_back(lanes_[at] * config_.positions + static_cast<int>(history.size()));
    run.add_row(running[at]->tokens.back(), slot_, history);
    answers_.push_back(run.pick(Mask::text));
  }
  return true;
}

bool Window::ask(DecoderRun& run) {
  answers_.clear();
  if (stage_ == Stage::bias_terms) return ask_next_tokens(run, term_pass_->running());
  if (stage_ == Stage::extend) {
    std::vector<Hypothesis*> running;
    for (Hypothesis& hypothesis : search_->running()) running.push_back(&hypothesis);
    return ask_next_tokens(run, running);
  }

  const std::vector<int> tokens = opening_tokens();
  if (!run.has_room(static_cast<int>(tokens.size()), 3)) return false;
  const std::vector<int> history = first_lane(tokens.size());
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    run.add_row(tokens[at], slot_, std::span(history).first(at + 1));
    if (stage_ == Stage::align) answers_.push_back(run.time());
    if (stage_ != Stage::align && tokens[at] == config_.tokens.start) answers_.push_back(run.pick(Mask::none));
  }
  if (stage_ != Stage::align)
    answers_.push_back(run.pick(stage_ == Stage::detect_language ? Mask::languages : Mask::first_text));
  if (stage_ == Stage::start) answers_.push_back(run.pick(Mask::none));
  return true;
}

void Window::take(const DecoderRun& run) {
  if (stage_ == Stage::detect_language) return detect_language(run);
  if (stage_ == Stage::bias_terms) return mend_terms(run);
  if (stage_ == Stage::align) {
    // The row that is fed a token attends to the next one.
    times_ = token_times(run.scores_by_head(answers_.front(), static_cast<int>(answers_.size())),
                         static_cast<int>(task_tokens().size()) - 1,
                         std::clamp(static_cast<int>(seconds_ / kRowSeconds), 1, kWindowRows));
    stage_ = Stage::done;
    return;
  }
  if (stage_ == Stage::start) {
    if (is_probing_ && is_sure_start(run.choices(answers_[kMasked])[0].log_probability)) {
      is_probing_ = false;
      return;
    }
    start_search(run);
  } else {
    for (int at = 0; at < std::ssize(answers_); ++at) search_->offer(at, run.choices(answers_[at]));
  }
  search_->advance();
  if (search_->running().empty()) judge(search_->best());
}

SearchRules Window::search_rules() const {
  return {.width = tries_ == 0 ? options_.beam_size : 1,
          .temperature = tries_ * kTemperatureStep,
          .seed = seed_ + tries_,
          .end_token = config_.tokens.end,
          .most_tokens = config_.positions - opening_size_};
}

void Window::start_search(const DecoderRun& run) {
  const Choice after_start = run.choices(answers_[kAfterStart])[0];
  seems_silent_ =
      after_start.index == config_.tokens.no_speech && std::exp(after_start.log_probability) > kNoSpeechProbability;
  annotation_probability_ = annotation_probability(run.choices(answers_[kUnmasked]), vocabulary_, config_.tokens.end);
  opening_size_ = static_cast<int>(opening_tokens().size());
  first_choices_.assign(run.choices(answers_[kMasked]).begin(), run.choices(answers_[kMasked]).end());
  search_.emplace(search_rules(), first_lane(opening_size_));
  search_->offer(0, first_choices_);
  stage_ = Stage::extend;
}

void Window::judge(const Hypothesis& text) {
  const bool is_improbable = text.mean() < kLeastMeanLogProbability;
  const bool is_good = !is_improbable && !repeats_itself(text.tokens);
  if ((is_improbable && seems_silent_) || (tries_ == 0 && is_invented(text, is_improbable, annotation_probability_))) {
    text_ = {};
    doubt_ = Doubt::no_speech;
    stage_ = Stage::done;
    return;
  }
  if (std::exchange(is_probing_, false)) {
    stage_ = Stage::start;
    return;
  }
  // People do repeat themselves, and a retry could pass only by misspelling them.
  const bool may_be_spoken = tries_ == 0 && !is_improbable && text.has_ended &&
                             static_cast<double>(text.tokens.size()) <= kMostSpokenTokensPerSecond * seconds_;
  // If no try is good, the likeliest of those that ended stands.
  if (is_good || tries_ == 0 || std::pair(text.has_ended, text.mean()) > std::pair(text_.has_ended, text_.mean()))
    text_ = text;
  if (!is_good && !may_be_spoken && ++tries_ < kMostTries) {
    stage_ = Stage::start;
    return;
  }
  if (!is_good || !text_.has_ended) {
    doubt_ = Doubt::bad_text;
  } else if (tries_ == 0 && !seems_silent_ && text_.tokens.size() >= kConvincingTokens) {
    settle_language();
  }
  if (options_.key_terms.empty() || text_.tokens.empty() || !text_.has_ended) return finish_text();
  // The opening tokens are still in the first lane.
  term_pass_.emplace(options_.key_terms, vocabulary_, search_rules(), text_, first_lane(opening_size_));
  term_pass_->offer(0, first_choices_);
  term_pass_->advance();
  stage_ = Stage::bias_terms;
}

void Window::mend_terms(const DecoderRun& run) {
  for (int at = 0; at < std::ssize(answers_); ++at) term_pass_->offer(at, run.choices(answers_[at]));
  term_pass_->advance();
  if (!term_pass_->running().empty()) return;
  unbiased_ = std::exchange(text_, term_pass_->best());
  finish_text();
}

void Window::finish_text() { stage_ = text_.tokens.empty() ? Stage::done : Stage::align; }

std::vector<Word> Window::words_in(const Hypothesis& text, std::span<const double> times) const {
  std::vector<Token> tokens;
  tokens.reserve(text.tokens.size());
  for (std::size_t at = 0; at < text.tokens.size(); ++at) {
    tokens.push_back({vocabulary_.bytes_of(text.tokens[at]), times.empty() ? 0 : times[at],
                      times.empty() ? seconds_ : times[at + 1], text.log_probabilities[at]});
  }
  return words_of(tokens);
}

Recognized Window::result() const {
  std::vector<Word> words = words_in(text_, times_);
  if (!times_.empty()) trim_pauses(words, row_powers_);
  if (term_pass_ && unbiased_.tokens != text_.tokens) {
    words = with_terms_mended(words_in(unbiased_, {}), words, options_.key_terms, kSureWord, Times::of_biased);
  }
  return {ticket_, text_.tokens, std::move(words), doubt_, options_.language};
}

}  // namespace voxmill::whisper
