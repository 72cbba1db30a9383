#include "models/parakeet/hypothesis.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace voxmill::parakeet {

void Hypothesis::add(int token, int first_row, int end_row, float log_probability) {
  const auto time_of = [&](int row) { return std::min(row * row_seconds, seconds); };
  tokens.push_back({token, time_of(first_row), time_of(end_row), log_probability});
}

Recognized Hypothesis::result(std::span<const std::string> pieces) const {
  Recognized recognized{ticket, {}, words_of(tokens, pieces)};
  recognized.encoder = encoder;
  for (const Token& token : tokens) recognized.tokens.push_back(token.id);
  return recognized;
}

Choice choice_at(std::span<const float> choices, std::size_t row) {
  if (!std::isfinite(choices[2 * row + 1])) {
    throw Error(ErrorCode::bad_model, "it gave a score that is not a number, so its weights are damaged");
  }
  return {static_cast<int>(choices[2 * row]), choices[2 * row + 1]};
}

void RowTokens::read(const Graphs::TokenChoices& outputs, Executor& executor, std::span<const Alphabets> alphabets,
                     std::span<const std::string> pieces) {
  const std::span<const float> best = executor.read(outputs.best);
  const std::span<const float> fitting = executor.read(outputs.best_in_alphabets);
  count_ = outputs.best.columns / 2;
  best_.clear();
  for (std::size_t at = 0; at < alphabets.size() * count_; ++at) best_.push_back(choice_at(best, at));
  chosen_.clear();
  for (std::size_t row = 0; row < alphabets.size(); ++row) {
    Choice& token = chosen_.emplace_back(candidates(row)[0]);
    if (alphabets[row] == kAllAlphabets || (alphabets_in(pieces[token.index]) & ~alphabets[row]) == 0) continue;
    // The stand-in has at most the probability that the best one leaves.
    const float left = std::max(1e-6F, -std::expm1(token.log_probability));
    token = choice_at(fitting, row);
    token.log_probability += std::log(left);
  }
}

}  // namespace voxmill::parakeet
