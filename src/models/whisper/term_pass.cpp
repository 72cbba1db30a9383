#include "models/whisper/term_pass.h"

#include <algorithm>

namespace voxmill::whisper {
namespace {

// Whisper is less sure than Parakeet of all that it writes, so it needs less of a push.
constexpr TermBias kTermBias{
    .free_letters = 3, .bonus_per_letter = 0.5, .most_bonus = 6, .own_weight = 1.5, .most_token_cost = 7};

}  // namespace

TermPass::TermPass(const PhraseLists& terms, const Vocabulary& vocabulary, const SearchRules& rules, Hypothesis text,
                   std::vector<int> history)
    : vocabulary_(vocabulary),
      rules_(rules),
      given_(std::move(text)),
      search_(terms, kTermBias),
      paths_{{{.history = std::move(history)}}},
      running_paths_{0} {}

Choice TermPass::own_choice(const Path& path, std::span<const Choice> choices) const {
  if (!path.is_on_track) return choices[0];
  const std::size_t at = path.text.tokens.size();
  if (at < given_.tokens.size()) return {given_.tokens[at], given_.log_probabilities[at]};
  const auto end = std::ranges::find(choices, rules_.end_token, &Choice::index);
  return {rules_.end_token, (end != choices.end() ? *end : choices.back()).log_probability};
}

void TermPass::offer(int hypothesis, std::span<const Choice> choices) {
  const int path = running_paths_[hypothesis];
  Choice own = own_choice(paths_[path], choices);
  if (own.index == rules_.end_token) own.index = TermSearch::Move::kNone;
  std::vector<Choice> candidates(choices.begin(), choices.end());
  std::erase_if(candidates, [&](const Choice& choice) { return choice.index >= rules_.end_token; });
  search_.offer(path, own, candidates, [this](int token) { return std::string(vocabulary_.bytes_of(token)); });
}

void TermPass::advance() {
  for (int path = 0; path < std::ssize(paths_); ++path) {
    if (std::ranges::count(running_paths_, path) == 0) search_.offer_end(path);
  }
  const std::span<const TermSearch::Move> moves = search_.advance();
  search_.rearrange(paths_);
  running_.clear();
  running_paths_.clear();
  for (int path = 0; path < std::ssize(paths_); ++path) {
    auto& [text, is_on_track] = paths_[path];
    const auto [token, log_probability] = moves[path].token;
    if (token == TermSearch::Move::kNone) {
      text.has_ended = std::ssize(text.tokens) < rules_.most_tokens;
      continue;
    }
    is_on_track &= text.tokens.size() < given_.tokens.size() && token == given_.tokens[text.tokens.size()];
    text.tokens.push_back(token);
    text.log_probabilities.push_back(log_probability);
    if (std::ssize(text.tokens) >= rules_.most_tokens) continue;
    running_.push_back(&text);
    running_paths_.push_back(path);
  }
  if (running_.empty() && paths_.size() > 1) advance();
}

const Hypothesis& TermPass::best() const {
  const auto& [text, is_on_track] = paths_[0];
  const bool has_gone_astray = !text.has_ended || (repeats_itself(text.tokens) && !repeats_itself(given_.tokens));
  return is_on_track || has_gone_astray ? given_ : text;
}

}  // namespace voxmill::whisper
