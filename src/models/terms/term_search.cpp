#include "models/terms/term_search.h"

#include <algorithm>
#include <optional>

namespace voxmill {
namespace {

// The tokens after a term show whether it has taken the place of just what was said.
constexpr int kTokensToWait = 2;

// A detour is kept if it could catch up, were its term this much longer and the main path to lose this many nats.
constexpr int kLettersToHopeFor = 4;
constexpr double kSlack = 2;

}  // namespace

double TermBias::bonus_for(int letters) const {
  return std::clamp(bonus_per_letter * (letters - free_letters), 0.0, most_bonus);
}

TermSearch::TermSearch(PhraseLists terms, const TermBias& bias)
    : terms_(std::move(terms)), bias_(bias), paths_{{.trail = TermTrail(terms_)}} {}

void TermSearch::offer(int path, Choice own, std::span<const Choice> candidates, const Spelling& spelling) {
  const std::string own_text = terms_.empty() || own.index == Move::kNone ? "" : spelling(own.index);
  extend(path, own, own_text, false);
  // A term can only take the place of words, so none begins in silence.
  if (own_text.empty() && !paths_[path].trail.owes_term()) return;
  for (const Choice& token : candidates) {
    if (token.log_probability < own.log_probability - bias_.most_token_cost) break;
    // A forced blank would skip sound, and so let a term pass for a longer word.
    if (const std::string text = spelling(token.index); token.index != own.index && !text.empty())
      extend(path, token, text, true);
  }
}

void TermSearch::offer_end(int path) { extend(path, {Move::kNone, 0}, {}, false); }

void TermSearch::extend(int parent, Choice token, std::string_view text, bool is_forced) {
  Path path = paths_[parent];
  path.move = {parent, token};
  if (!(path.has_ended() ? path.trail.read_end() : path.trail.read(terms_, text, is_forced, step_))) return;
  path.score += token.log_probability * (is_forced ? 1 : bias_.own_weight);
  if (!text.empty()) --path.tokens_to_wait;
  if (const int letters = path.trail.letters_paid()) {
    path.score += bias_.bonus_for(letters);
    path.paid_at = step_;
    path.tokens_to_wait = kTokensToWait;
  }
  path.is_detour |= is_forced;
  next_.insert(path.is_detour ? next_.end() : next_.begin(), std::move(path));
}

double TermSearch::promise_of(const Path& path, int more_letters) const {
  return path.score + (path.trail.owes_term() ? bias_.bonus_for(path.trail.letters_of_owed_term() + more_letters) : 0);
}

std::span<const TermSearch::Move> TermSearch::advance() {
  if (next_.size() > 1) {
    std::ranges::stable_sort(next_.begin() + 1, next_.end(), std::greater(),
                             [&](const Path& path) { return promise_of(path); });
    promote_detour();
    prune_detours();
  }
  ++step_;
  paths_.swap(next_);
  next_.clear();
  moves_.clear();
  for (const Path& path : paths_) moves_.push_back(path.move);
  return moves_;
}

void TermSearch::promote_detour() {
  const Path& main = next_[0];
  const auto is_ripe = [&](const Path& path) {
    if (!path.is_detour || path.trail.owes_term() || main.trail.is_in_term_since(path.paid_at)) return false;
    if (path.has_ended()) return main.has_ended();
    // If it lacks a term, it may only be a little behind.
    return path.tokens_to_wait <= (path.trail.has_own_terms_of(main.trail) ? 0 : -kTokensToWait);
  };
  const auto best = std::ranges::find_if(next_, [&](const Path& path) {
    return is_ripe(path) && path.score > main.score && path.trail.has_own_terms_of(main.trail);
  });
  std::optional<Path> winner = best != next_.end() ? std::optional(*best) : std::nullopt;
  std::erase_if(next_, is_ripe);
  if (!winner) return;
  winner->is_detour = false;
  has_turned_ = true;
  next_[0] = std::move(*winner);
}

void TermSearch::prune_detours() {
  const double least = next_[0].score - kSlack;
  std::erase_if(next_, [&](const Path& path) { return path.is_detour && promise_of(path, kLettersToHopeFor) < least; });
  next_.resize(std::min<std::size_t>(next_.size(), kMostPaths));
}

}  // namespace voxmill
