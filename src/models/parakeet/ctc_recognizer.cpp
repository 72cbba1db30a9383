#include "models/parakeet/ctc_recognizer.h"

#include <algorithm>

namespace voxmill::parakeet {

void CtcRecognizer::encode(std::span<const ChunkRequest> chunks) {
  std::vector<Hypothesis> hypotheses = start_chunks(chunks, config_, graph_, executor_);
  std::span<const float> choices;
  if (std::ranges::any_of(hypotheses, [](const Hypothesis& hypothesis) { return hypothesis.rows > 0; })) {
    executor_.run(graph_.id);
    choices = executor_.read(graph_.token_choices);
  }
  for (Hypothesis& hypothesis : hypotheses) {
    merge_choices(choices, config_.blank, hypothesis);
    choices = choices.subspan(2 * static_cast<std::size_t>(hypothesis.rows));
    done_.push_back(hypothesis.result(pieces_));
  }
}

void merge_choices(std::span<const float> choices, int blank, Hypothesis& hypothesis) {
  for (int row = 0; row < hypothesis.rows;) {
    const int first_row = row;
    auto [token, log_probability] = choice_at(choices, row);
    while (++row < hypothesis.rows && choice_at(choices, row).index == token) {
      log_probability = std::max(log_probability, choice_at(choices, row).log_probability);
    }
    if (token != blank) hypothesis.add(token, first_row, row, log_probability);
  }
}

}  // namespace voxmill::parakeet
