#include "models/whisper/pauses.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/speech_model.h"
#include "models/whisper/config.h"
#include "transcript/segments.h"

namespace voxmill::whisper {
namespace {

constexpr std::size_t kRowSamples = kMaxChunkSamples / kWindowRows;

// 35 dB below the word's own loudest row, so that a quiet speaker is trimmed no more than a loud one.
constexpr float kSilentShare = 3.162e-4F;

void trim_silence(Word& word, std::span<const float> powers) {
  const auto row_at = [&](double time) {
    return powers.begin() + std::min<std::ptrdiff_t>(std::lround(time / kRowSeconds), std::ssize(powers));
  };
  auto first = row_at(word.start);
  auto end = row_at(word.end);
  if (first >= end) return;
  const float silent = *std::max_element(first, end) * kSilentShare;
  while (*first < silent) ++first;
  while (end[-1] < silent) --end;
  word.start = static_cast<double>(first - powers.begin()) * kRowSeconds;
  word.end = static_cast<double>(end - powers.begin()) * kRowSeconds;
}

}  // namespace

std::vector<float> row_powers(std::span<const float> samples) {
  std::vector<float> powers;
  for (std::size_t first = 0; first < samples.size(); first += kRowSamples) {
    const std::span<const float> row = samples.subspan(first, std::min(kRowSamples, samples.size() - first));
    powers.push_back(std::inner_product(row.begin(), row.end(), row.begin(), 0.0F));
  }
  return powers;
}

void trim_pauses(std::span<Word> words, std::span<const float> powers) {
  constexpr double kShortestMedian = 0.25;
  constexpr double kLongestMedian = 0.7;
  std::vector<double> lengths;
  for (Word& word : words) {
    trim_silence(word, powers);
    if (word.end > word.start) lengths.push_back(word.end - word.start);
  }
  if (lengths.empty()) return;
  std::ranges::sort(lengths);
  const double longest = 2 * std::clamp(lengths[(lengths.size() - 1) / 2], kShortestMedian, kLongestMedian);
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (at == 0 || ends_sentence(words[at - 1].text))
      words[at].start = std::max(words[at].start, words[at].end - longest);
  }
}

}  // namespace voxmill::whisper
