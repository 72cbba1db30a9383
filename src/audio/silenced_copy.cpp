#include "audio/silenced_copy.h"

#include <algorithm>
#include <deque>

#include "audio/playback.h"
#include "audio/wav_writer.h"

namespace voxmill {
namespace {

// Each channel decodes the file by itself, on the very timeline on which it was transcribed.
class CopiedChannel {
 public:
  CopiedChannel(const AudioInput& input, const Downmix& downmix, int rate = SampleSource::kSampleRate)
      : file_(open_bytes(input)),
        playback_(
            file_, input.options.raw ? input.options.raw : raw_format_named_by(input.path.value_or("").native()),
            downmix, [](double /*start*/, double /*end*/) {}, rate) {}

  Playback& playback() { return playback_; }

  // Writes every `stride`th sample of a block that starts at `first`, and returns how far into the block it reached.
  std::int64_t fill(std::int64_t first, std::int64_t end, std::int16_t* to, std::ptrdiff_t stride) {
    std::int64_t reached = 0;
    while (playback_.position() < end) {
      reached = playback_.position() - first;
      const std::span<const float> part = playback_.take(end - playback_.position());
      if (part.empty()) return std::max<std::int64_t>(0, reached);
      for (const float sample : part)
        to[stride * reached++] = static_cast<std::int16_t>(std::lrint(std::clamp(sample * 32768, -32768.0F, 32767.0F)));
    }
    return end - first;
  }

 private:
  InputFile file_;
  Playback playback_;
};

std::vector<int> heard_tracks(const AudioInput& input) {
  if (input.options.track > 0) return {input.options.track};
  std::vector<int> heard;
  CopiedChannel first(input, {});
  for (const auto& [number, why_unheard] : first.playback().tracks()) {
    if (why_unheard.empty()) heard.push_back(number);
  }
  return heard.size() > 1 ? heard : std::vector{0};
}

}  // namespace

double write_silenced_copy(const AudioInput& input, std::span<const TimeSpan> spans, AtomicFile& file) {
  std::vector<Downmix> downmixes;
  int rate = 0;
  for (const int track : heard_tracks(input)) {
    CopiedChannel probe(input, {track});
    rate = std::max(rate, probe.playback().source_rate());
    for (int channel = 0; channel < probe.playback().most_channels(); ++channel)
      downmixes.push_back({track, {channel}});
  }
  const auto sample_at = [rate](double seconds) { return std::llround(std::min(seconds, 1e9) * rate); };
  const std::int64_t start = sample_at(input.offset_seconds);
  const std::int64_t last = start + sample_at(input.length_seconds.value_or(1e9));
  std::deque<CopiedChannel> channels;
  for (const Downmix& downmix : downmixes) channels.emplace_back(input, downmix, rate).playback().skip_to(start);

  const std::ptrdiff_t width = std::ssize(channels);
  WavWriter writer(file, rate, static_cast<int>(width));
  std::vector<std::int16_t> block;
  std::int64_t first = start;
  for (std::int64_t frames = 0; first < last; first += frames) {
    const std::int64_t end = std::min<std::int64_t>(last, first + SampleSource::kSampleRate);
    block.assign((end - first) * width, 0);
    frames = 0;
    for (std::ptrdiff_t at = 0; at < width; ++at)
      frames = std::max(frames, channels[at].fill(first, end, block.data() + at, width));
    if (frames == 0) break;
    while (!spans.empty() && sample_at(spans.front().end) <= first) spans = spans.subspan(1);
    for (auto span = spans.begin(); span != spans.end() && sample_at(span->start) < end; ++span) {
      const auto place = [&](double time) {
        return block.begin() + (std::clamp<std::int64_t>(sample_at(time), first, end) - first) * width;
      };
      std::fill(place(span->start), place(span->end), 0);
    }
    writer.write(std::span(block).first(frames * width));
  }
  writer.finish();
  return static_cast<double>(first - start) / rate;
}

}  // namespace voxmill
