#include "text/cues.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>

#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

constexpr double kLongestCueSeconds = kLongestCueMilliseconds / 1000.0;
constexpr double kNever = std::numeric_limits<double>::infinity();

int columns_of(std::string_view text) { return static_cast<int>(display_width(text)); }

// A segment's words, with any that is wider than a line cut between its characters.
std::vector<Word> pieces_of(std::span<const Word> words, int widest) {
  std::vector<Word> pieces;
  for (const Word& word : words) {
    pieces.push_back(word);
    if (columns_of(word.text) <= widest) continue;
    pieces.back().text.clear();
    int columns = 0;
    for (const char32_t character : decode_utf8(word.text)) {
      const std::string bytes = encode_utf8({&character, 1});
      if ((columns += columns_of(bytes)) > widest) {
        pieces.push_back({"", word.start, word.end, word.confidence, word.channel, true});
        pieces.back().voice = word.voice;
        pieces.back().speaker = word.speaker;
        columns = columns_of(bytes);
      }
      pieces.back().text += bytes;
    }
  }
  return pieces;
}

// Splits one segment into cues and lines of even length, by preference at commas and pauses.
class SegmentLayout {
 public:
  SegmentLayout(std::span<const Word> words, int indent)
      : pieces_(pieces_of(words, kCueLineColumns - indent)), indent_(indent) {
    for (const Word& piece : pieces_) {
      starts_.push_back(ends_.empty() ? 0 : ends_.back() + (piece.follows_closely ? 0 : 1));
      ends_.push_back(starts_.back() + columns_of(piece.text));
    }
  }

  void append_to(std::vector<Cue>& cues) const {
    // For each piece, the cheapest layout of it and all after it, and where that layout's first cue ends.
    const int count = static_cast<int>(pieces_.size());
    std::vector<double> costs(count + 1, 0);
    std::vector<int> cue_ends(count);
    for (int first = count - 1; first >= 0; --first) {
      costs[first] = kNever;
      for (int end = first + 1; end <= count && fits(first, end); ++end) {
        const double empty_share = 1 - columns(first, end) / (2.0 * kCueLineColumns);
        const double cost = 1 + empty_share * empty_share + (end < count ? cost_of_break(end) : 0) + costs[end];
        if (cost >= costs[first]) continue;
        costs[first] = cost;
        cue_ends[first] = end;
      }
    }
    for (int first = 0; first < count; first = cue_ends[first]) cues.push_back(cue_of(first, cue_ends[first]));
  }

 private:
  int columns(int first, int end) const { return ends_[end - 1] - starts_[first]; }

  double cost_of_break(int before) const {
    const Word& last = pieces_[before - 1];
    const bool at_mark =
        std::u32string_view(U",;:.?!，、；：،").find(decode_utf8(' ' + last.text).back()) != std::u32string_view::npos;
    return at_mark ? 0 : std::max(0.1, 0.5 - (pieces_[before].start - last.end));
  }

  // Where the second line starts, which is `end` if one line will do.
  std::optional<int> line_break(int first, int end) const {
    if (indent_ + columns(first, end) <= kCueLineColumns) return end;
    std::optional<int> best;
    double least = kNever;
    for (int at = first + 1; at < end; ++at) {
      const int upper = indent_ + columns(first, at);
      const int lower = columns(at, end);
      const double cost = cost_of_break(at) + std::abs(upper - lower) / static_cast<double>(kCueLineColumns);
      if (std::max(upper, lower) > kCueLineColumns || cost >= least) continue;
      least = cost;
      best = at;
    }
    return best;
  }

  bool fits(int first, int end) const {
    if (end == first + 1) return true;
    return end - first <= 2 * kCueLineColumns && pieces_[end - 1].end - pieces_[first].start <= kLongestCueSeconds &&
           line_break(first, end);
  }

  Cue cue_of(int first, int end) const {
    const auto text = [&](int from, int to) { return text_of({pieces_.begin() + from, pieces_.begin() + to}); };
    const int second = line_break(first, end).value_or(end);
    Cue cue{std::llround(1000 * pieces_[first].start),
            std::llround(1000 * pieces_[end - 1].end),
            pieces_[first].channel,
            {text(first, second)},
            pieces_[first].voice,
            pieces_[first].label()};
    if (second < end) cue.lines.push_back(text(second, end));
    return cue;
  }

  std::vector<Word> pieces_;
  int indent_;
  std::vector<int> starts_, ends_;  // each piece's columns, if all stood on one line
};

// A brief cue stays up a little longer, if there is a next one to show that the recording goes on.
void settle_times(std::vector<Cue>& cues) {
  constexpr std::int64_t kReadableMilliseconds = 800;
  std::map<std::pair<int, int>, std::int64_t> free_from;  // by channel and voice
  for (std::size_t at = 0; at < cues.size(); ++at) {
    Cue& cue = cues[at];
    cue.start = std::max(cue.start, free_from[{cue.channel, cue.voice}]);
    if (at + 1 < cues.size())
      cue.end = std::max(cue.end, std::min(cue.start + kReadableMilliseconds, cues[at + 1].start));
    free_from[{cue.channel, cue.voice}] = cue.end =
        std::clamp(cue.end, cue.start + 1, cue.start + kLongestCueMilliseconds);
  }
}

}  // namespace

std::vector<Cue> cues_of(std::span<const Word> words, int indent) {
  std::vector<Cue> cues;
  for (const Segment& segment : segments_of(words)) SegmentLayout(segment.words, indent).append_to(cues);
  std::ranges::stable_sort(cues, {}, &Cue::start);
  settle_times(cues);
  std::ranges::stable_sort(cues, {}, &Cue::start);
  return cues;
}

}  // namespace voxmill
