#include "audio/file_parts.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/error.h"
#include "base/ordered_parts.h"

namespace voxmill {
namespace {

constexpr std::int64_t kWindowSamples = SampleSource::kSampleRate / kWindowsPerSecond;

// In windows.
constexpr std::int64_t kPartWindows = 300 * kWindowsPerSecond;
constexpr std::int64_t kSettlingWindows = kWindowsPerSecond;

struct PartSurveyor {
  std::unique_ptr<FilePartSource> source;
  std::vector<Envelope> envelopes;
  int number = 0;
};

}  // namespace

FilePartSource::FilePartSource(const Stretch& stretch)
    : file_(stretch.file.duplicate()),
      playback_(file_, stretch.raw, stretch.downmix, stretch.on_frame),
      end_(stretch.end),
      must_reach_end_(stretch.must_reach_end) {
  playback_.skip_to(stretch.offset);
  start_ = playback_.position();
}

void FilePartSource::seek(std::int64_t sample) {
  if (playback_.position() != start_ + sample) playback_.jump(start_ + sample);
}

std::size_t FilePartSource::read(std::span<float> samples) { return playback_.read(samples, end_); }

bool FilePartSource::is_regular() const {
  const bool falls_short = playback_.has_ended() && playback_.position() < end_ - SampleSource::kSampleRate / 4;
  return playback_.is_regular() && (!must_reach_end_ || !falls_short);
}

std::optional<std::vector<Envelope>> survey_in_parts(const Stretch& stretch, double expected_seconds,
                                                     const std::function<int()>& readers, std::int64_t& reached) {
  const double parts = std::min(expected_seconds * kWindowsPerSecond / kPartWindows, 1e6);
  if (parts < 1.5 || readers() < 2) return std::nullopt;
  const auto survey = [&](PartSurveyor& surveyor, int number) {
    surveyor.number = number;
    try {
      if (!surveyor.source) surveyor.source = std::make_unique<FilePartSource>(stretch);
      surveyor.source->seek(number * kPartWindows * kWindowSamples);
      Playback& playback = surveyor.source->playback();
      const std::int64_t end = playback.position() + (kPartWindows + 2 * kSettlingWindows) * kWindowSamples;
      surveyor.envelopes = playback.survey(std::min(end, stretch.end));
    } catch (const Error&) {
      surveyor.source = nullptr;  // the survey from the start meets it again
    }
  };
  std::vector<Envelope> whole;
  bool is_whole = false;
  read_in_parts<PartSurveyor>(static_cast<int>(std::ceil(parts)), readers, survey, [&](const PartSurveyor& surveyor) {
    if (!surveyor.source || !surveyor.source->playback().is_regular()) return false;
    const Playback& playback = surveyor.source->playback();
    const std::ptrdiff_t first = surveyor.number == 0 ? 0 : kSettlingWindows;
    whole.resize(surveyor.envelopes.size());
    for (std::size_t channel = 0; const Envelope& part : surveyor.envelopes) {
      if (std::ssize(part) < first) return false;
      Envelope& envelope = whole[channel++];
      envelope.resize(surveyor.number * kPartWindows + first);
      envelope.insert(envelope.end(), part.begin() + first, part.end());
    }
    reached = playback.position();
    is_whole = playback.has_ended() || reached >= stretch.end;
    return !is_whole;
  });
  return is_whole ? std::optional(whole) : std::nullopt;
}

}  // namespace voxmill
