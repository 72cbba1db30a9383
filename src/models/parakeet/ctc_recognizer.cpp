#include "models/parakeet/ctc_recognizer.h"

#include <algorithm>

#include "models/terms/mended_words.h"

namespace voxmill::parakeet {

void CtcRecognizer::encode(std::span<const ChunkRequest> chunks) {
  for_each_pass(chunks, config_, graphs_, executor_, [this](EncoderPass pass) { recognize(pass); });
}

void CtcRecognizer::recognize(EncoderPass& pass) {
  std::vector<Alphabets> alphabets;
  for (const Hypothesis& hypothesis : pass.hypotheses)
    alphabets.insert(alphabets.end(), hypothesis.rows, hypothesis.alphabets);
  if (!alphabets.empty()) {
    executor_.write_indices(pass.graph.tokens.alphabets, alphabets);
    executor_.run(pass.graph.id);
    tokens_.read(pass.graph.tokens, executor_, alphabets, pieces_);
  }
  for (std::size_t index = 0, first_row = 0; Hypothesis & hypothesis : pass.hypotheses) {
    const auto search_with = [&](const PhraseLists& terms) {
      hypothesis.tokens.clear();
      merge_choices(choose(first_row, hypothesis.rows, terms), config_.blank, hypothesis);
      return hypothesis.result(pieces_);
    };
    const PhraseLists& terms = pass.chunks[index++]->options.key_terms;
    Recognized& result = done_.emplace_back(search_with(terms));
    if (!terms.empty()) {
      result.words = with_terms_mended(search_with({}).words, result.words, terms, kSureWord, Times::of_heard);
    }
    first_row += hypothesis.rows;
  }
}

std::vector<Choice> CtcRecognizer::choose(std::size_t first_row, int rows, const PhraseLists& terms) const {
  TermSearch search(terms, kTermBias);
  std::vector<std::vector<Choice>> paths(1);
  for (std::size_t row = first_row; row < first_row + rows; ++row) {
    for (int path = 0; path < std::ssize(paths); ++path) {
      const int last = paths[path].empty() ? config_.blank : paths[path].back().index;
      search.offer(path, tokens_.chosen(row), tokens_.candidates(row), [this, last](int token) {
        return token == config_.blank || token == last ? "" : spaced(pieces_[token]);
      });
    }
    const std::span<const TermSearch::Move> moves = search.advance();
    search.rearrange(paths);
    for (std::size_t path = 0; path < paths.size(); ++path) paths[path].push_back(moves[path].token);
  }
  for (int path = 0; path < std::ssize(paths); ++path) search.offer_end(path);
  return std::move(paths[search.advance()[0].parent]);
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
