#include "speech/speaker_clusters.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "speech/voice_groups.h"

namespace voxmill {
namespace {

// What a change of speaker costs, against seconds times cosine.
constexpr double kChangeAtBreak = 0.03;
constexpr double kChangeElsewhere = 0.3;

constexpr float kLeastEvidence = 1.2F;  // for a speaker to be found without a count

// Where the count says that there is a further speaker, two groups may be this much more alike and still be two.
constexpr float kCountedLeeway = 0.1F;

// Pieces that are all but the same, as a word that is often repeated gives, say no more of a voice than one does.
float fresh_evidence(const VoiceGroup& group) {
  constexpr float kUsualCosine = 0.75F;  // between two pieces, which no ordinary talk passes
  const float squared_mean = dot(group.sum, group.sum) / (group.seconds * group.seconds);
  if (squared_mean <= kUsualCosine) return group.evidence;
  return group.evidence * std::min(1.0F, (1 - kUsualCosine) / (squared_mean - kUsualCosine) / group.pieces);
}

// The cosine above which two groups are one speaker. Little speech gives a noisy centre, which is far from every other.
// And whoever talks for long has a few stretches that sound different, so a small share must be quite unlike the rest.
float same_voice_cosine(const VoiceGroup& a, const VoiceGroup& b) {
  const float lesser = std::min(fresh_evidence(a), fresh_evidence(b));
  const float share = std::min(a.evidence, b.evidence) / (a.evidence + b.evidence);
  return std::min(0.8F * lesser / (lesser + 1.7F), 0.33F * (1 + std::min(1.0F, 4 * share)));
}

struct GroupPair {
  std::size_t first = 0;
  std::size_t second = 0;
  float merit = -INFINITY;
};

// Starts from too many groups. It labels the pieces, merges one pair, and repeats.
class Clustering {
 public:
  explicit Clustering(std::span<const SpeechPiece> pieces) : pieces_(pieces), groups_(link_pieces(pieces)) {
    relabel();
  }

  SpeakerClusters run(SpeakerCount wanted) && {
    while (count() > 1 && reduce(wanted)) relabel();
    relabel();
    while (count() < wanted.least && count() < std::ssize(pieces_)) add_outlier();
    SpeakerClusters clusters{speakers_, {}, groups_};
    for (std::size_t at = 0; at < pieces_.size(); ++at) {
      clusters.confidences.push_back(confidence_in(at));
      clusters.fit += score(at, speakers_[at]);
    }
    return clusters;
  }

 private:
  int count() const { return static_cast<int>(groups_.size()); }

  double score(std::size_t piece, std::size_t group) const {
    return pieces_[piece].seconds * dot(pieces_[piece].embedding, centres_[group]);
  }

  void find_centres() {
    centres_.clear();
    for (const VoiceGroup& group : groups_) centres_.push_back(unit_vector(group.sum));
  }

  // Viterbi's algorithm.
  std::vector<int> best_path() const {
    const std::size_t width = groups_.size();
    std::vector<double> totals(width);
    std::vector<int> leaders;                         // before each piece
    std::vector<bool> stays(pieces_.size() * width);  // otherwise the path comes from the leader
    const auto leader = [&] { return static_cast<int>(std::ranges::max_element(totals) - totals.begin()); };
    for (std::size_t at = 0; at < pieces_.size(); ++at) {
      const double changed =
          totals[leaders.emplace_back(leader())] - (pieces_[at].follows_break ? kChangeAtBreak : kChangeElsewhere);
      for (std::size_t group = 0; group < width; ++group) {
        stays[at * width + group] = totals[group] >= changed;
        totals[group] = std::max(totals[group], changed) + score(at, group);
      }
    }
    std::vector<int> path(pieces_.size(), leader());
    for (std::size_t at = pieces_.size() - 1; at > 0; --at)
      path[at - 1] = stays[at * width + path[at]] ? path[at] : leaders[at];
    return path;
  }

  // A group that has no piece ends here.
  void regroup(const std::vector<int>& path) {
    std::vector<int> numbers(groups_.size() + 1, -1);
    groups_.clear();
    speakers_.clear();
    for (std::size_t at = 0; at < pieces_.size(); ++at) {
      if (numbers[path[at]] < 0) {
        numbers[path[at]] = count();
        groups_.emplace_back();
      }
      groups_[speakers_.emplace_back(numbers[path[at]])].add(pieces_[at]);
    }
    find_centres();
  }

  void relabel() {
    find_centres();
    regroup(best_path());
  }

  template <typename Merit>
  GroupPair best_pair(const Merit& merit_of) const {
    GroupPair best;
    for (std::size_t second = 1; second < groups_.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        if (const float merit = merit_of(first, second); merit > best.merit) best = {first, second, merit};
      }
    }
    return best;
  }

  // Less the fit that merging them would lose, as in Ward's method.
  float merged_fit(std::size_t a, std::size_t b) const {
    const float first = dot(groups_[a].sum, centres_[a]);
    const float second = dot(groups_[b].sum, centres_[b]);
    return std::sqrt(first * first + second * second + 2 * dot(groups_[a].sum, groups_[b].sum)) - first - second;
  }

  // Returns whether there is a group fewer.
  bool reduce(SpeakerCount wanted) {
    GroupPair pair = best_pair([&](std::size_t a, std::size_t b) {
      return dot(centres_[a], centres_[b]) - same_voice_cosine(groups_[a], groups_[b]);
    });
    if (pair.merit < (count() > wanted.least ? 0 : kCountedLeeway)) {
      const auto least = std::ranges::min_element(groups_, {}, fresh_evidence);
      if (count() > wanted.least && fresh_evidence(*least) < kLeastEvidence) {
        groups_.erase(least);
        return true;
      }
      if (count() <= wanted.most) return false;
      pair = best_pair([&](std::size_t a, std::size_t b) { return merged_fit(a, b); });
    }
    groups_[pair.first].add(groups_[pair.second]);
    groups_.erase(groups_.begin() + static_cast<std::ptrdiff_t>(pair.second));
    return true;
  }

  // A speaker that only the count reveals has said little, so the piece that is least like its fellows starts one.
  void add_outlier() {
    std::vector<int> path = speakers_;
    std::size_t outlier = 0;
    float least = INFINITY;
    for (std::size_t at = 0; at < pieces_.size(); ++at) {
      const SpeechPiece& piece = pieces_[at];
      VoiceGroup fellows = groups_[path[at]];
      if (fellows.seconds == piece.seconds) continue;
      for (std::size_t c = 0; c < fellows.sum.size(); ++c) fellows.sum[c] -= piece.seconds * piece.embedding[c];
      if (const float cosine = dot(piece.embedding, unit_vector(std::move(fellows.sum))); cosine < least) {
        least = cosine;
        outlier = at;
      }
    }
    path[outlier] = count();
    regroup(path);
    for (int round = 0; round < 3; ++round) {
      path = best_path();
      if (std::ssize(std::set(path.begin(), path.end())) == count()) regroup(path);
    }
  }

  // A softmax over the speakers, which is sharper for a longer piece.
  float confidence_in(std::size_t piece) const {
    constexpr double kSharpness = 12;
    double total = 0;
    for (std::size_t group = 0; group < groups_.size(); ++group)
      total += std::exp(kSharpness * (score(piece, group) - score(piece, speakers_[piece])));
    return static_cast<float>(1 / total);
  }

  std::span<const SpeechPiece> pieces_;
  std::vector<VoiceGroup> groups_;
  std::vector<std::vector<float>> centres_;  // by group, of length 1
  std::vector<int> speakers_;                // by piece
};

}  // namespace

float likeness(const VoiceGroup& a, const VoiceGroup& b) {
  return dot(unit_vector(a.sum), unit_vector(b.sum)) - same_voice_cosine(a, b);
}

SpeakerClusters cluster_speakers(std::span<const SpeechPiece> pieces, SpeakerCount count) {
  return pieces.empty() ? SpeakerClusters{} : Clustering(pieces).run(count);
}

}  // namespace voxmill
