#include "text/scoring/speaker_errors.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "text/scoring/alignment.h"

namespace voxmill {
namespace {

struct AttributedWords {
  AttributedWords(std::span<const Turn> turns, const Normalizer& normalizer) {
    for (const Turn& turn : turns) {
      for (std::string& word : normalizer.words_of(turn.text)) {
        words.push_back(std::move(word));
        speakers.push_back(numbers.try_emplace(turn.speaker, numbers.size()).first->second);
      }
    }
    if (numbers.size() > SpeakerErrors::kMostSpeakers)
      throw Error(ErrorCode::limit_exceeded, "its turns have over {} speakers", SpeakerErrors::kMostSpeakers);
  }

  std::vector<std::string> words;
  std::vector<std::size_t> speakers;  // by word
  std::map<std::string, std::size_t> numbers;
};

}  // namespace

// Each row in turn takes the chain of exchanges that gains the most, which Bellman and Ford's relaxation finds.
std::int64_t best_assignment(const std::vector<std::vector<std::int64_t>>& values) {
  constexpr int kNone = -1;
  const int columns = values.empty() ? 0 : static_cast<int>(values[0].size());
  std::vector<int> owners(columns, kNone);
  std::int64_t total = 0;
  for (int row = 0; row < std::ssize(values); ++row) {
    std::vector<std::int64_t> gains = values[row];  // if the chain ends by taking this column
    std::vector<int> previous(columns, kNone);
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (int left = 0; left < columns; ++left) {
        for (int taken = 0; owners[left] != kNone && taken < columns; ++taken) {
          const std::int64_t gain = gains[left] - values[owners[left]][left] + values[owners[left]][taken];
          if (gain <= gains[taken]) continue;
          gains[taken] = gain;
          previous[taken] = left;
          has_changed = true;
        }
      }
    }
    int end = kNone;
    for (int column = 0; column < columns; ++column) {
      if (owners[column] == kNone && (end == kNone || gains[column] > gains[end])) end = column;
    }
    total += gains.at(end);
    for (; previous[end] != kNone; end = previous[end]) owners[end] = owners[previous[end]];
    owners[end] = row;
  }
  return total;
}

SpeakerErrors SpeakerErrors::of(std::span<const Turn> reference, std::span<const Turn> hypothesis,
                                const Normalizer& normalizer) {
  const AttributedWords said(reference, normalizer);
  const AttributedWords heard(hypothesis, normalizer);
  std::vector shared(heard.numbers.size(),
                     std::vector<std::int64_t>(std::max(heard.numbers.size(), said.numbers.size())));
  SpeakerErrors errors{1, heard.numbers.size() == said.numbers.size() ? 1 : 0};
  auto speaker = said.speakers.begin();
  auto label = heard.speakers.begin();
  for (const Edit edit : align(said.words, heard.words)) {
    if (edit == Edit::match) {
      ++shared[*label][*speaker];
      ++errors.words;
    }
    if (edit != Edit::insertion) ++speaker;
    if (edit != Edit::deletion) ++label;
  }
  errors.wrong = errors.words - best_assignment(shared);
  return errors;
}

SpeakerErrors& SpeakerErrors::operator+=(const SpeakerErrors& other) {
  return *this = {rows + other.rows, rows_with_right_count + other.rows_with_right_count, words + other.words,
                  wrong + other.wrong};
}

}  // namespace voxmill
