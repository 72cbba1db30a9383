#include "transcript/turns.h"

#include <algorithm>
#include <utility>

#include "transcript/echoes.h"
#include "transcript/segments.h"

namespace voxmill {

std::vector<Word> merge_channels(std::vector<std::vector<Word>> channels, std::vector<Warning>& warnings) {
  if (channels.size() == 1) return std::move(channels.front());
  drop_echoes(channels, warnings);
  std::vector<std::span<const Word>> segments;
  for (const std::vector<Word>& channel : channels) {
    for (const Segment& segment : segments_of(channel)) segments.push_back(segment.words);
  }
  std::ranges::stable_sort(segments, {}, [](std::span<const Word> segment) { return segment.front().start; });
  std::vector<Word> words;
  for (const std::span<const Word> segment : segments) words.insert(words.end(), segment.begin(), segment.end());
  return words;
}

void fold_channels(Transcript& transcript) {
  for (Word& word : transcript.words) word.voice = std::exchange(word.channel, 0);
  // Whoever asked for one channel expects what two hold to be given once.
  std::erase_if(transcript.warnings, [](const Warning& warning) { return warning.code == "twin_channels"; });
  transcript.channels = 1;
  transcript.channel_languages = {transcript.language.value_or("")};
}

}  // namespace voxmill
