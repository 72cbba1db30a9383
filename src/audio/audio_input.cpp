#include "audio/audio_input.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "audio/input_file.h"
#include "audio/playback.h"
#include "base/error.h"

namespace voxmill {
namespace {

constexpr double kForever = 1e9;     // seconds; counts of samples stay far from overflow
constexpr double kRangeSlack = 0.5;  // manifests round their times

std::int64_t samples_in(double seconds, std::string_view what) {
  if (!(seconds >= 0)) throw Error(ErrorCode::usage, "the {} is {}; it must be 0 or more", what, seconds);
  return std::llround(std::min(seconds, kForever) * SampleSource::kSampleRate);
}

double seconds_in(std::int64_t samples) { return static_cast<double>(samples) / SampleSource::kSampleRate; }

// The range of a file that was asked for.
class FileSource final : public SampleSource {
 public:
  explicit FileSource(const AudioInput& input)
      : file_(input.path), playback_(file_), has_length_(input.length_seconds.has_value()) {
    const std::int64_t offset = samples_in(input.offset_seconds, "offset");
    end_ = offset + samples_in(input.length_seconds.value_or(kForever), "duration");
    playback_.skip_to(offset);
    start_ = playback_.position();
    if (start_ < offset) {
      throw Error(ErrorCode::bad_manifest_row, "the offset, {:.3f} s, is past the end of the audio, at {:.3f} s",
                  input.offset_seconds, seconds_in(start_));
    }
    expected_seconds_ = input.length_seconds;
    if (const std::optional<double> whole = playback_.expected_seconds()) {
      expected_seconds_ = std::clamp(*whole - input.offset_seconds, 0.0, input.length_seconds.value_or(kForever));
    }
  }

  std::size_t read(std::span<float> samples) override {
    std::size_t filled = 0;
    while (filled < samples.size() && playback_.position() < end_) {
      const auto room = static_cast<std::int64_t>(samples.size() - filled);
      const std::span<const float> part = playback_.take(std::min(room, end_ - playback_.position()));
      if (part.empty()) break;
      std::copy(part.begin(), part.end(), samples.data() + filled);
      filled += part.size();
    }
    return filled;
  }

  double start_seconds() const override { return seconds_in(start_); }
  std::optional<double> expected_seconds() const override { return expected_seconds_; }

  std::vector<Warning> warnings() const override {
    std::vector<Warning> warnings = playback_.warnings();
    const double reached = seconds_in(playback_.position());
    if (has_length_ && reached < seconds_in(end_) - kRangeSlack &&
        std::ranges::count(warnings, "truncated", &Warning::code) == 0) {
      warnings.push_back({.code = "truncated",
                          .message = fmt::format("the audio ends at {:.1f} s, but the range runs to {:.1f} s", reached,
                                                 seconds_in(end_)),
                          .start = reached});
    }
    return warnings;
  }

 private:
  InputFile file_;
  Playback playback_;
  bool has_length_;
  std::int64_t start_ = 0;
  std::int64_t end_ = 0;
  std::optional<double> expected_seconds_;
};

}  // namespace

std::unique_ptr<SampleSource> open_audio(const AudioInput& input) { return std::make_unique<FileSource>(input); }

}  // namespace voxmill
