#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/operands.h"
#include "models/terms/term_trail.h"

namespace voxmill {

// How far a family of models is pushed toward key terms, in nats. The values are chosen on bench/key-terms' tuning
// half.
struct TermBias {
  // The longer a term, the less a model expects it, and the less it sounds like anything else.
  double free_letters = 0;
  double bonus_per_letter = 0;
  double most_bonus = 0;

  // The log-probabilities of the model's own choices count this many times, so a word that it doubts gives way sooner.
  double own_weight = 1;

  // The most that a forced token may lie below the model's own choice.
  double most_token_cost = 0;

  double bonus_for(int letters) const;
};

// Greedy search with detours. The main path takes the model's own choices. A detour leaves it by a less likely token,
// and must then spell a whole key term, or it is dropped. A few tokens after the term it becomes the main path, if its
// probability with a bonus for the term is the higher. So a list puts in nothing but whole terms, and takes out none
// that the model spells by itself.
class TermSearch {
 public:
  static constexpr int kMostPaths = 8;
  static constexpr int kCandidates = 16;  // of the model's best tokens, at each step

  // The text that a token would add, with a space for a word's start. A blank has none.
  using Spelling = std::function<std::string(int token)>;

  // A path comes from one of the step before, by a token or, once it has ended, by none.
  struct Move {
    static constexpr int kNone = -1;
    int parent = 0;
    Choice token{kNone, 0};
  };

  TermSearch(PhraseLists terms, const TermBias& bias);

  // Each step, every path is either offered the model's own choice and its best tokens, or said to have ended.
  // A choice of kNone ends it.
  void offer(int path, Choice own, std::span<const Choice> candidates, const Spelling& spelling);
  void offer_end(int path);

  // The next paths, the main one first. The search is over once there is one, and it has ended.
  std::span<const Move> advance();

  // Whether a detour has ever become the main path.
  bool has_turned() const { return has_turned_; }

  // Makes the caller's own record of each path follow the last advance().
  template <typename Record>
  void rearrange(std::vector<Record>& records) const {
    if (records.size() == 1 && moves_.size() == 1) return;
    std::vector<Record> next;
    next.reserve(moves_.size());
    for (const Move& move : moves_) next.push_back(records[move.parent]);
    records = std::move(next);
  }

 private:
  struct Path {
    Move move;
    TermTrail trail;
    double score = 0;  // its log-probability, with the bonuses that it has earned
    bool is_detour = false;
    int paid_at = 0;  // the step at which its last forced term ended
    int tokens_to_wait = 0;

    bool has_ended() const { return move.token.index == Move::kNone; }
  };

  void extend(int parent, Choice token, std::string_view text, bool is_forced);
  double promise_of(const Path& path, int more_letters = 0) const;
  void promote_detour();
  void prune_detours();

  PhraseLists terms_;
  TermBias bias_;
  int step_ = 0;
  bool has_turned_ = false;
  std::vector<Path> paths_, next_;
  std::vector<Move> moves_;
};

}  // namespace voxmill
