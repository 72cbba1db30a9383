#include "speech/speaker_labels.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace voxmill {
namespace {

struct ChannelSpeakers {
  std::vector<SpeechPiece> pieces;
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
  for (const ChannelSpeakers& channel : channels) total += channel.clusters.count();
  return total;
}

// Gives one more speaker, or one fewer, to the channel where that fits best. Returns whether any could change.
bool change_total(std::span<ChannelSpeakers> channels, int step) {
  ChannelSpeakers* chosen = nullptr;
  SpeakerClusters best;
  for (ChannelSpeakers& channel : channels) {
    const int count = channel.clusters.count() + step;
    if (count < 1) continue;
    SpeakerClusters tried = cluster_speakers(channel.pieces, {count, count});
    if (tried.count() != count) continue;
    if (chosen != nullptr && tried.fit - channel.clusters.fit <= best.fit - chosen->clusters.fit) continue;
    chosen = &channel;
    best = std::move(tried);
  }
  if (chosen != nullptr) chosen->clusters = std::move(best);
  return chosen != nullptr;
}

// Without the pieces whose words are gone, as those of an echo are.
std::vector<ChannelSpeakers> channels_of(Transcript& transcript) {
  std::vector<ChannelSpeakers> all(transcript.channels);
  for (SpeechPiece& piece : std::exchange(transcript.pieces, {})) all[piece.channel].pieces.push_back(std::move(piece));
  std::set<std::pair<int, std::size_t>> spoken;
  for (const Word& word : transcript.words) {
    // A mask or a number may stand for many pieces.
    const ChannelSpeakers& channel = all[word.channel];
    const double margin = std::min(0.2, (word.end - word.start) / 2);
    for (std::size_t at = channel.piece_at(word.start + margin); at <= channel.piece_at(word.end - margin); ++at)
      spoken.emplace(word.channel, at);
    spoken.emplace(word.channel, channel.piece_at(word.middle()));
  }
  std::vector<ChannelSpeakers> kept(all.size());
  for (const auto& [channel, at] : spoken) kept[channel].pieces.push_back(std::move(all[channel].pieces.at(at)));
  return kept;
}

using SpeakerPlace = std::pair<int, int>;  // a channel, and one of its clusters

// Two microphones in a room hear both people. Gives the speaker that each has joined, or itself.
std::map<SpeakerPlace, SpeakerPlace> join_channels(std::span<const ChannelSpeakers> channels, SpeakerCount count) {
  // Being on another channel is evidence too, and stray words are few.
  const auto doubt = [](const VoiceGroup& a, const VoiceGroup& b) {
    return std::min(a.evidence, b.evidence) > 0.15F * std::max(a.evidence, b.evidence) ? 0.15F : 0;
  };
  std::map<SpeakerPlace, VoiceGroup> voices;
  std::map<SpeakerPlace, SpeakerPlace> joined;
  for (int channel = 0; channel < std::ssize(channels); ++channel) {
    for (int cluster = 0; const VoiceGroup& voice : channels[channel].clusters.voices)
      voices[{channel, cluster++}] = voice;
  }
  for (const auto& [place, voice] : voices) joined[place] = place;
  while (std::ssize(voices) > count.least) {
    std::tuple<float, SpeakerPlace, SpeakerPlace> best{-INFINITY, {}, {}};
    for (auto a = voices.begin(); a != voices.end(); ++a) {
      for (auto b = std::next(a); b != voices.end(); ++b)
        best = std::max(best, {likeness(a->second, b->second) - doubt(a->second, b->second), a->first, b->first});
    }
    const auto [merit, first, second] = best;
    if (merit < 0 && std::ssize(voices) <= count.most) break;
    voices[first].add(voices.extract(second).mapped());
    for (auto& [place, target] : joined) target = target == second ? first : target;
  }
  return joined;
}

}  // namespace

void label_speakers(Transcript& transcript, SpeakerCount count, bool keeps_channels_apart) {
  std::vector<ChannelSpeakers> channels = channels_of(transcript);
  const bool is_one = channels.size() == 1;
  const int most = keeps_channels_apart ? count.most : INT_MAX;
  for (ChannelSpeakers& channel : channels)
    channel.clusters = cluster_speakers(channel.pieces, is_one ? count : SpeakerCount{1, count.most});
  for (bool may_change = !is_one; may_change;) {
    const int total = total_of(channels);
    may_change = (total < count.least || total > most) && change_total(channels, total < count.least ? 1 : -1);
  }
  const auto joined = join_channels(channels, is_one || keeps_channels_apart ? SpeakerCount{INT_MAX, INT_MAX} : count);
  std::map<SpeakerPlace, int> numbers;
  for (Word& word : transcript.words) {
    const ChannelSpeakers& channel = channels[word.channel];
    const std::size_t piece = channel.piece_at(word.middle());
    const SpeakerPlace place = joined.at({word.channel, channel.clusters.speakers[piece]});
    word.speaker = numbers.try_emplace(place, numbers.size()).first->second;
    word.speaker_confidence = channel.clusters.confidences[piece];
  }
}

}  // namespace voxmill
