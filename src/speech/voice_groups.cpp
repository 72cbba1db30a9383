#include "speech/voice_groups.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace voxmill {
namespace {

constexpr float kLeastLinkage = 0.45F;
constexpr std::size_t kBlockPieces = 256;
constexpr std::size_t kMostGroups = 128;

void link(std::vector<VoiceGroup>& groups) {
  const std::size_t count = groups.size();
  std::vector<float> linkage(count * count, -1);  // of each with those before it
  const auto measure = [&](std::size_t a, std::size_t b) {
    const float product = groups[a].seconds * groups[b].seconds;
    linkage[std::max(a, b) * count + std::min(a, b)] =
        a == b || product == 0 ? -1 : dot(groups[a].sum, groups[b].sum) / product;
  };
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < a; ++b) measure(a, b);
  }
  for (auto best = linkage.begin(); count > 0 && *(best = std::ranges::max_element(linkage)) >= kLeastLinkage;) {
    const std::size_t later = (best - linkage.begin()) / count;
    const std::size_t earlier = (best - linkage.begin()) % count;
    groups[earlier].add(std::exchange(groups[later], {}));
    for (std::size_t other = 0; other < count; ++other) {
      measure(earlier, other);
      measure(later, other);
    }
  }
  std::erase_if(groups, [](const VoiceGroup& group) { return group.seconds == 0; });
}

}  // namespace

float dot(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
}

std::vector<float> unit_vector(std::vector<float> values) {
  const float length = std::max(1e-20F, std::sqrt(dot(values, values)));
  for (float& value : values) value /= length;
  return values;
}

void VoiceGroup::add(const SpeechPiece& piece) {
  sum.resize(piece.embedding.size());
  for (std::size_t at = 0; at < sum.size(); ++at) sum[at] += piece.seconds * piece.embedding[at];
  ++pieces;
  seconds += piece.seconds;
  evidence += piece.seconds * std::min(1.0F, piece.seconds);
}

void VoiceGroup::add(const VoiceGroup& other) {
  std::ranges::transform(sum, other.sum, sum.begin(), std::plus());
  pieces += other.pieces;
  seconds += other.seconds;
  evidence += other.evidence;
}

std::vector<VoiceGroup> link_pieces(std::span<const SpeechPiece> pieces) {
  std::vector<VoiceGroup> groups;
  while (!pieces.empty()) {
    const std::size_t count = std::min(kBlockPieces, pieces.size());
    for (const SpeechPiece& piece : pieces.first(count)) groups.emplace_back().add(piece);
    pieces = pieces.subspan(count);
    link(groups);
    std::ranges::stable_sort(groups, std::greater(), &VoiceGroup::evidence);
    groups.resize(std::min(groups.size(), kMostGroups));
  }
  return groups;
}

}  // namespace voxmill
