#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "audio/channel_mixer.h"
#include "audio/channel_survey.h"
#include "audio/decoder.h"
#include "audio/resampler.h"
#include "speech/sample_source.h"

namespace voxmill {

inline double seconds_in(std::int64_t samples) { return static_cast<double>(samples) / SampleSource::kSampleRate; }

// The channels of one track that are heard as one.
struct Downmix {
  int track = 0;              // an AudioTrack::number, or 0 for the one that a player would choose
  std::vector<int> channels;  // none means all
};

// A track as a player would give it, in mono at one rate: a late start and lost packets are silence,
// and files that were joined follow each other. A position counts samples from the start of playback.
class Playback {
 public:
  // Hears when each frame starts and ends, in seconds.
  using FrameObserver = std::function<void(double start, double end)>;

  Playback(InputFile& file, std::optional<RawFormat> raw, const Downmix& downmix, FrameObserver on_frame,
           int rate = SampleSource::kSampleRate);

  // Those that the file starts with.
  const std::vector<AudioTrack>& tracks() const { return tracks_; }

  // Of the frame that is due, and so at first the file's own.
  int source_rate() const { return next_frame_ != nullptr ? next_frame_->sample_rate : rate_; }

  // In any frame so far.
  int most_channels() const { return most_channels_; }

  // The position of the next sample. A track that starts just after the picture starts above zero.
  std::int64_t position() const { return position_; }

  // Up to `most` samples, which last until the next call. None means the end.
  std::span<const float> take(std::int64_t most);

  // Fills the front of `samples`, up to the position `end`, and returns how many.
  std::size_t read(std::span<float> samples, std::int64_t end);

  // See SampleSource::skip_gap.
  std::int64_t skip_gap(int step, std::int64_t most);

  // Moves to `position`, or to the end if that comes first. Call it once, before take().
  void skip_to(std::int64_t position);

  // Whether jump() can give the samples that decoding from the start would. AAC's noise, for one, is never the same.
  bool can_jump() const;

  // Moves on to `position` by seeking, at any time. If that fails, it is no longer regular.
  void jump(std::int64_t position);

  // See PartSource.
  bool is_regular() const { return is_regular_ && parts_ == 1 && !damage_ && !ends_early_ && !unread_; }

  // In place of take(): the envelope of each channel, from here until `end`.
  std::vector<Envelope> survey(std::int64_t end);

  bool has_ended() const { return at_end_; }

  std::optional<double> expected_seconds() const { return expected_seconds_; }

  // About what was taken.
  std::vector<Warning> warnings() const;

 private:
  std::int64_t samples_in(double seconds) const { return std::llround(seconds * rate_); }
  double seconds_in(std::int64_t samples) const { return static_cast<double>(samples) / rate_; }

  void start();
  void admit(const AVFrame& frame);
  bool seek(std::int64_t position);
  void decode_more();
  bool start_next_part();
  void fill_gap_before(const AVFrame& frame);
  void add(const AVFrame& frame);
  void count(const AVFrame& frame);
  void note_damage(double start, double end);

  InputFile& file_;
  std::optional<RawFormat> raw_;
  int track_;
  int rate_;
  FrameObserver on_frame_;
  std::vector<AudioTrack> tracks_;
  int parts_ = 1;
  int most_channels_ = 1;
  std::optional<Decoder> decoder_;
  ChannelMixer mixer_;
  Resampler resampler_{rate_};

  const AVFrame* next_frame_ = nullptr;  // decoded, and waiting for the silence before it to be taken
  std::vector<float> ready_;
  std::size_t taken_ = 0;           // of ready_
  std::int64_t silence_ = 0;        // samples that are due between ready_ and next_frame_
  std::int64_t silence_given_ = 0;  // since the last frame
  std::int64_t unaligned_ = 0;      // samples of the file to drop after a seek
  std::int64_t position_ = 0;
  bool at_end_ = false;

  double origin_ = 0;         // the container's time at position zero
  double decoded_until_ = 0;  // seconds from position zero
  double silence_added_ = 0;
  std::optional<double> expected_seconds_;
  std::optional<Warning> damage_;
  std::optional<Warning> unread_;
  bool ends_early_ = false;

  // Of the start.
  std::int64_t delay_ = 0;
  int first_frame_samples_ = 0;
  int first_rate_ = 0;
  int first_channels_ = 0;
  bool is_regular_ = true;
};

}  // namespace voxmill
