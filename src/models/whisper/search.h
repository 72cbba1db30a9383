#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "base/operands.h"

namespace voxmill::whisper {

struct Hypothesis {
  std::vector<int> tokens;  // text only
  std::vector<float> log_probabilities;
  std::vector<int> history;  // see DecoderRun::add_row
  double total = 0;          // of the log-probabilities, the end's included
  bool has_ended = false;    // by the model's choice, not for want of room

  double mean() const { return total / static_cast<double>(tokens.size() + (has_ended ? 1 : 0)); }
};

struct SearchRules {
  int width = 1;
  double temperature = 0;  // above zero, tokens are drawn at random and the width must be 1
  std::uint32_t seed = 0;
  int end_token = 0;
  int most_tokens = 0;
};

// One try at a window's text: beam search by transformers' rules, of which greedy search is the narrowest case.
class Search {
 public:
  Search(const SearchRules& rules, std::vector<int> history);

  // None once the search is over. Each must be given its next choices by offer(), and then all advance().
  std::span<Hypothesis> running() { return running_; }
  void offer(int hypothesis, std::span<const Choice> choices);
  void advance();

  // Once the search is over.
  const Hypothesis& best() const { return finished_.front(); }

 private:
  struct Candidate {
    int parent;
    Choice choice;
    double total;
  };

  Choice draw(std::span<const Choice> choices);
  Hypothesis extended(const Candidate& candidate) const;

  SearchRules rules_;
  std::mt19937 random_;
  std::vector<Hypothesis> running_;
  std::vector<Hypothesis> finished_;  // best first
  std::vector<Candidate> candidates_;
};

// Whether most of a text is phrases that it has already said.
bool repeats_itself(std::span<const int> tokens);

}  // namespace voxmill::whisper
