#include "speech/speaker_labels.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace voxmill {
namespace {

struct ChannelSpeakers {
  std::span<const SpeechPiece> pieces;
  SpeakerClusters clusters;

  // The piece that has the time, or else the nearest.
  std::size_t piece_at(double time) const {
    const std::size_t after = std::ranges::upper_bound(pieces, time, {}, &SpeechPiece::start) - pieces.begin();
    if (after == 0) return 0;
    return after < pieces.size() && pieces[after].start - time < time - pieces[after - 1].end ? after : after - 1;
  }
};

int total_of(std::span<const ChannelSpeakers> channels) {
  int total = 0;
  for (const ChannelSpeakers& channel : channels) total += channel.clusters.count;
  return total;
}

// Gives one more speaker, or one fewer, to the channel where that fits best. Returns whether any could change.
bool change_total(std::span<ChannelSpeakers> channels, int step) {
  ChannelSpeakers* chosen = nullptr;
  SpeakerClusters best;
  for (ChannelSpeakers& channel : channels) {
    const int count = channel.clusters.count + step;
    if (count < 1) continue;
    SpeakerClusters tried = cluster_speakers(channel.pieces, {count, count});
    if (tried.count != count) continue;
    if (chosen != nullptr && tried.fit - channel.clusters.fit <= best.fit - chosen->clusters.fit) continue;
    chosen = &channel;
    best = std::move(tried);
  }
  if (chosen != nullptr) chosen->clusters = std::move(best);
  return chosen != nullptr;
}

}  // namespace

void label_speakers(Transcript& transcript, SpeakerCount count) {
  const std::vector<SpeechPiece> pieces = std::exchange(transcript.pieces, {});
  std::vector<ChannelSpeakers> channels(transcript.channels);
  for (const Word& word : transcript.words) {
    // A channel that held only echoes has lost its words, but not its pieces.
    channels[word.channel].pieces = {std::ranges::lower_bound(pieces, word.channel, {}, &SpeechPiece::channel),
                                     std::ranges::upper_bound(pieces, word.channel, {}, &SpeechPiece::channel)};
  }
  for (ChannelSpeakers& channel : channels)
    channel.clusters = cluster_speakers(channel.pieces, channels.size() == 1 ? count : SpeakerCount{1, count.most});
  for (bool may_change = channels.size() > 1; may_change;) {
    const int total = total_of(channels);
    may_change = (total < count.least || total > count.most) && change_total(channels, total < count.least ? 1 : -1);
  }
  std::map<std::pair<int, int>, int> numbers;  // by channel and cluster
  for (Word& word : transcript.words) {
    const ChannelSpeakers& channel = channels[word.channel];
    const std::size_t piece = channel.piece_at(word.middle());
    word.speaker =
        numbers.try_emplace({word.channel, channel.clusters.speakers.at(piece)}, numbers.size()).first->second;
    word.speaker_confidence = channel.clusters.confidences[piece];
  }
}

}  // namespace voxmill
