#pragma once

#include "models/terms/term_search.h"
#include "models/whisper/search.h"
#include "models/whisper/vocabulary.h"

namespace voxmill::whisper {

// Goes over a window's text again in search of key terms. The text has passed the checks for loops and invented words
// without the terms' help, and may come from any kind of search. After a term that it mends, it goes on greedily.
class TermPass {
 public:
  TermPass(const PhraseLists& terms, const Vocabulary& vocabulary, const SearchRules& rules, Hypothesis text,
           std::vector<int> history);

  // As in Search.
  std::span<Hypothesis* const> running() const { return running_; }
  void offer(int hypothesis, std::span<const Choice> choices);
  void advance();
  const Hypothesis& best() const;

 private:
  struct Path {
    Hypothesis text;
    bool is_on_track = true;  // so far it equals the text that was given
  };

  Choice own_choice(const Path& path, std::span<const Choice> choices) const;

  const Vocabulary& vocabulary_;
  SearchRules rules_;
  Hypothesis given_;
  TermSearch search_;
  std::vector<Path> paths_;
  std::vector<Hypothesis*> running_;
  std::vector<int> running_paths_;
};

}  // namespace voxmill::whisper
