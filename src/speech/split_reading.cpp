#include "speech/split_reading.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include "base/mapping.h"
#include "base/ordered_parts.h"
#include "speech/voice_meter.h"

namespace voxmill {
namespace {

// In frames. A part starts where one of Silero's periods does too, which is every 41 s, and lasts up to eight minutes.
constexpr int kPeriodSamples = silero::kPeriod * silero::kStepSamples;
constexpr std::int64_t kUnit = std::lcm(kPeriodSamples, SoundFrame::kSamples) / SoundFrame::kSamples;
constexpr std::int64_t kShortestPart = 4 * kUnit;
constexpr std::int64_t kLongestPart = 12 * kUnit;

// Its first period lacks the warm-up that it would have had, and is left to the part before.
constexpr std::int64_t kSettling = kPeriodSamples / SoundFrame::kSamples + 15;
constexpr std::int64_t kCompared = 25;
constexpr std::int64_t kLookAhead = 150;

// Such that the readers end together.
std::int64_t part_length(std::int64_t frames, std::int64_t readers) {
  const std::int64_t parts = round_up(divide_up(frames, kLongestPart), readers);
  return std::max(kShortestPart, round_up(divide_up(frames, parts), kUnit));
}

// A part is larger than the cache, and its frames are taken too slowly for the CPU to see a stream.
void prefetch(const SoundFrame& frame) {
  constexpr std::size_t kLineBytes = 64;
  for (std::size_t at = 0; at < sizeof frame; at += kLineBytes)
    __builtin_prefetch(reinterpret_cast<const char*>(&frame) + at);
}

struct PartReader {
  void read(const SampleSource& whole, int number, std::int64_t length) {
    if (!source) source = whole.open_parts();
    const std::int64_t start = number * length;
    const std::int64_t first = number == 0 ? 0 : start + kSettling;
    source->seek(start * SoundFrame::kSamples);
    VoiceMeter meter(*VoiceModel::carried());
    Framer framer(start);
    const std::size_t most_frames = length + kSettling + kCompared + kLookAhead;
    if (memory.size() == 0) memory = Mapping::of_zeros(most_frames * sizeof(SoundFrame));
    auto* const room = reinterpret_cast<SoundFrame*>(memory.data());
    std::size_t held = 0;
    const auto collect = [&] {
      while (std::optional<SoundFrame> frame = meter.pop()) {
        // These depend on all that came before, and are the detector's to set.
        frame->is_sound = frame->is_speech = frame->is_voice = false;
        if (frame->number >= first) {
          if (held + 4 < most_frames) prefetch(room[held + 4]);
          std::construct_at(room + held++, *frame);
        }
      }
    };
    const auto measure = [&](const SoundFrame& frame) {
      meter.push(frame);
      collect();
    };
    std::vector<float> block(SampleSource::kSampleRate);
    std::size_t left = most_frames * SoundFrame::kSamples;
    while (left > 0 && source->is_regular()) {
      const std::size_t count = source->read(std::span(block).first(std::min(left, block.size())));
      if (count == 0) break;
      framer.push(std::span(block).first(count), measure);
      left -= count;
    }
    framer.finish(measure);
    meter.finish();
    collect();
    is_last = left > 0;
    frames = {room, held - (is_last ? 0 : kLookAhead)};
  }

  std::unique_ptr<PartSource> source;
  Mapping memory;
  std::span<const SoundFrame> frames;  // the last few are the next part's first
  bool is_last = false;
};

// Long after any sound, a filter's state may stay at any of several values that are far below hearing.
bool are_alike(SoundFrame a, SoundFrame b) {
  for (SoundFrame* frame : {&a, &b}) {
    for (float* power : {&frame->measures.power, &frame->measures.later_power}) {
      if (*power <= EnergyDetector::kInaudiblePower) *power = 0;
    }
  }
  return a == b;
}

}  // namespace

std::optional<std::size_t> measure_in_parts(const SampleSource& source, const std::function<int()>& readers,
                                            const std::function<void(const SoundFrame&)>& take) {
  const auto expected =
      static_cast<std::int64_t>(std::min(source.expected_seconds().value_or(0), 1e7) * SoundFrame::kPerSecond);
  if (expected < 2 * kShortestPart || readers() < 2 || VoiceModel::carried() == nullptr || !source.has_parts())
    return std::nullopt;
  const std::int64_t length = part_length(expected, readers());
  std::optional<std::size_t> total;
  std::vector<SoundFrame> overlap;
  const auto read = [&](PartReader& reader, int number) {
    try {
      reader.read(source, number, length);
    } catch (const Error&) {
      reader.source = nullptr;  // the reading from the start meets it again, in its turn
    }
  };
  read_in_parts<PartReader>(static_cast<int>(divide_up(expected, length)), readers, read,
                            [&](const PartReader& reader) {
                              const std::span<const SoundFrame> frames = reader.frames;
                              if (!reader.source || !reader.source->is_regular() || frames.size() <= overlap.size() ||
                                  !std::ranges::equal(overlap, frames.first(overlap.size()), are_alike)) {
                                return false;
                              }
                              const std::size_t own = frames.size() - (reader.is_last ? 0 : kCompared);
                              for (std::size_t at = 0; at < own; ++at) {
                                if (at + 2 < own) prefetch(frames[at + 2]);
                                take(frames[at]);
                              }
                              overlap.assign(frames.begin() + static_cast<std::ptrdiff_t>(own), frames.end());
                              if (reader.is_last)
                                total = frames.back().number * SoundFrame::kSamples + frames.back().count;
                              return !reader.is_last;
                            });
  return total;
}

}  // namespace voxmill
