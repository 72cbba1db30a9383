#include "models/whisper/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>

namespace voxmill::whisper {

Search::Search(const SearchRules& rules, std::vector<int> history)
    : rules_(rules), random_(rules.seed), running_{{.history = std::move(history)}} {}

// The standard fixes the generator's numbers but not its distributions, so none of those is used.
Choice Search::draw(std::span<const Choice> choices) {
  const auto weight_of = [&](const Choice& choice) {
    return std::exp((choice.log_probability - choices[0].log_probability) / rules_.temperature);
  };
  double total = 0;
  for (const Choice& choice : choices) total += weight_of(choice);
  double left = total * static_cast<double>(random_()) * 0x1p-32;
  for (const Choice& choice : choices) {
    left -= weight_of(choice);
    if (left < 0) return choice;
  }
  return choices[0];
}

void Search::offer(int hypothesis, std::span<const Choice> choices) {
  const auto add = [&](Choice choice) {
    candidates_.push_back({hypothesis, choice, running_[hypothesis].total + choice.log_probability});
  };
  if (rules_.temperature > 0) return add(draw(choices));
  std::ranges::for_each(choices.first(rules_.width + 1), add);
}

Hypothesis Search::extended(const Candidate& candidate) const {
  Hypothesis next = running_[candidate.parent];
  next.total = candidate.total;
  next.has_ended = candidate.choice.index == rules_.end_token;
  if (!next.has_ended) {
    next.tokens.push_back(candidate.choice.index);
    next.log_probabilities.push_back(candidate.choice.log_probability);
  }
  return next;
}

void Search::advance() {
  const std::size_t width = rules_.width;
  const bool is_last_step = std::ssize(running_[0].tokens) + 1 >= rules_.most_tokens;
  std::ranges::stable_sort(candidates_, std::greater(), &Candidate::total);
  std::vector<Hypothesis> next;
  for (std::size_t rank = 0; rank < candidates_.size() && next.size() < width; ++rank) {
    const Candidate& candidate = candidates_[rank];
    if (candidate.choice.index != rules_.end_token && !is_last_step) {
      next.push_back(extended(candidate));
    } else if (rank < width) {
      finished_.push_back(extended(candidate));
    }
  }
  candidates_.clear();
  running_ = std::move(next);

  std::ranges::stable_sort(finished_, std::greater(), &Hypothesis::mean);
  if (finished_.size() < width) return;
  finished_.resize(width);
  if (!running_.empty() && running_[0].mean() <= finished_.back().mean()) running_.clear();
}

bool repeats_itself(std::span<const int> tokens) {
  // Four tokens are more than a character in any script.
  using Phrase = std::array<int, 4>;
  constexpr std::size_t kShortestLoop = 24;
  constexpr double kMostRepeated = 0.6;
  if (tokens.size() < kShortestLoop) return false;
  std::set<Phrase> said;
  int repeated = 0;
  for (std::size_t at = 0; at + Phrase().size() <= tokens.size(); ++at) {
    if (!said.insert({tokens[at], tokens[at + 1], tokens[at + 2], tokens[at + 3]}).second) ++repeated;
  }
  return repeated > kMostRepeated * static_cast<double>(tokens.size());
}

}  // namespace voxmill::whisper
