#include "models/parakeet/ctc_recognizer.h"

#include <algorithm>

namespace voxmill::parakeet {

void CtcRecognizer::encode(std::span<const ChunkRequest> chunks) {
  std::vector<Hypothesis> hypotheses = start_chunks(chunks, config_, graph_, executor_);
  std::vector<Alphabets> alphabets;
  for (const Hypothesis& hypothesis : hypotheses)
    alphabets.insert(alphabets.end(), hypothesis.rows, hypothesis.alphabets);
  std::vector<Choice> tokens;
  if (!alphabets.empty()) {
    executor_.write_indices(graph_.tokens.alphabets, alphabets);
    executor_.run(graph_.id);
    read_tokens(graph_.tokens, executor_, alphabets, pieces_, tokens);
  }
  std::span<const Choice> choices = tokens;
  for (Hypothesis& hypothesis : hypotheses) {
    merge_choices(choices, config_.blank, hypothesis);
    choices = choices.subspan(hypothesis.rows);
    done_.push_back(hypothesis.result(pieces_));
  }
}

void merge_choices(std::span<const Choice> choices, int blank, Hypothesis& hypothesis) {
  for (int row = 0; row < hypothesis.rows;) {
    const int first_row = row;
    auto [token, log_probability] = choices[row];
    while (++row < hypothesis.rows && choices[row].index == token) {
      log_probability = std::max(log_probability, choices[row].log_probability);
    }
    if (token != blank) hypothesis.add(token, first_row, row, log_probability);
  }
}

}  // namespace voxmill::parakeet
