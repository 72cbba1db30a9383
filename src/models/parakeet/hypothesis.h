#pragma once

// What the searches of all heads share.

#include "models/parakeet/graphs.h"
#include "models/parakeet/words.h"
#include "models/writing_systems.h"

namespace voxmill::parakeet {

inline constexpr TermBias kTermBias{
    .free_letters = 1, .bonus_per_letter = 1, .most_bonus = 10, .own_weight = 4, .most_token_cost = 6};

// A key term does not replace a word of this confidence.
inline constexpr float kSureWord = 0.75F;

// A chunk, and the tokens that have been found in it so far.
struct Hypothesis {
  std::size_t ticket = 0;
  int rows = 0;
  double row_seconds = 0;
  double seconds = 0;
  Alphabets alphabets = kAllAlphabets;  // of its language
  std::vector<Token> tokens;
  EncoderUsed encoder = EncoderUsed::only;

  void add(int token, int first_row, int end_row, float log_probability);
  Recognized result(std::span<const std::string> pieces) const;
};

// From the output of `select`. Throws bad_model if its score is not a number.
Choice choice_at(std::span<const float> choices, std::size_t row);

// The tokens that a run of a graph found for each row.
class RowTokens {
 public:
  // `alphabets` is what the graph was given.
  void read(const Graphs::TokenChoices& outputs, Executor& executor, std::span<const Alphabets> alphabets,
            std::span<const std::string> pieces);

  // One in a wrong alphabet gives way to the best that fits, and never to a blank or a mark, which would lose the word.
  Choice chosen(std::size_t row) const { return chosen_[row]; }

  std::span<const Choice> candidates(std::size_t row) const { return std::span(best_).subspan(row * count_, count_); }

 private:
  std::vector<Choice> chosen_, best_;
  std::size_t count_ = 0;
};

}  // namespace voxmill::parakeet
