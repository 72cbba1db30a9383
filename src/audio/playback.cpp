#include "audio/playback.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/ascii.h"
#include "base/error.h"
#include "speech/sample_source.h"

namespace voxmill {
namespace {

// All in seconds.
constexpr double kJitter = 0.2;             // timestamps wander this far from the count of samples
constexpr double kClockRestart = 1;         // a step back by more is a new clock, as in joined files
constexpr double kLongestGap = 3600;        // and so is a step forward by more
constexpr double kMostSilence = 24 * 3600;  // in one file, so that a few packets cannot claim years
constexpr double kLateStart = 0.5;          // a track that starts later gets silence in front
constexpr double kRunUp = 2;                // for the decoder and the filter to settle after a seek

constexpr int kMostParts = 1000;

}  // namespace

Playback::Playback(InputFile& file, std::optional<RawFormat> raw, const Downmix& downmix, FrameObserver on_frame,
                   int rate)
    : file_(file),
      raw_(std::move(raw)),
      track_(downmix.track),
      rate_(rate),
      on_frame_(std::move(on_frame)),
      mixer_(downmix.channels) {
  start();
}

void Playback::admit(const AVFrame& frame) {
  Resampler::check_rate(frame.sample_rate);
  most_channels_ = std::max(most_channels_, frame.ch_layout.nb_channels);
  Container::check_channels(most_channels_);
}

void Playback::start() {
  file_.set_origin(0);
  Decoder& decoder = decoder_.emplace(file_, raw_, track_);
  tracks_ = decoder.container().tracks();
  position_ = silence_ = unaligned_ = 0;
  decoded_until_ = 0;
  expected_seconds_ = decoder.container().expected_seconds();
  next_frame_ = decoder.next();
  if (next_frame_ == nullptr) return;
  admit(*next_frame_);
  if (const std::int64_t bit_rate = decoder.bit_rate(); !expected_seconds_ && bit_rate > 0) {
    expected_seconds_ = 8 * static_cast<double>(file_.size()) / static_cast<double>(bit_rate);
  }

  const double first = decoder.time_of(*next_frame_).value_or(0);
  const double delay = first - decoder.container().playback_start().value_or(first);
  if (delay > 0 && delay <= kLongestGap) {
    (delay < kLateStart ? position_ : silence_) = samples_in(delay);
    decoded_until_ = seconds_in(samples_in(delay));
  }
  origin_ = first - decoded_until_;
  delay_ = position_ + silence_;
  first_frame_samples_ = next_frame_->nb_samples;
  first_rate_ = next_frame_->sample_rate;
  first_channels_ = next_frame_->ch_layout.nb_channels;
  is_regular_ = silence_ == 0;
}

void Playback::skip_to(std::int64_t position) {
  const bool is_far = seconds_in(position) > decoded_until_ + 2 * kRunUp;
  if (is_far && next_frame_ != nullptr && decoder_->container().has_exact_seeking() && !seek(position)) start();
  while (position_ < position && !take(position - position_).empty()) {
  }
  if (damage_ && damage_->end <= seconds_in(position_)) damage_.reset();
}

bool Playback::can_jump() const {
  const AVCodecID codec = decoder_->container().track().codecpar->codec_id;
  const bool is_plain = std::string_view(avcodec_get_name(codec)).starts_with("pcm_");
  return is_regular() && first_rate_ > 0 && decoder_->container().has_exact_seeking() &&
         (is_plain || is_among(avcodec_get_name(codec), "flac alac mp3 opus vorbis"));
}

void Playback::jump(std::int64_t position) {
  resampler_.finish(ready_);
  ready_.clear();
  taken_ = 0;
  at_end_ = false;
  is_regular_ &= seek(position);
  while (is_regular_ && position_ < position) is_regular_ &= !take(position - position_).empty();
}

// Lands a little before `position`, on the samples that decoding from the start would give.
bool Playback::seek(std::int64_t position) {
  const std::int64_t delay = delay_;
  const double target = seconds_in(position);
  if (!decoder_->seek(origin_ + target - kRunUp)) return false;
  // The first frame after a seek may be cut short, or timed as if it were the file's first.
  if (decoder_->next() == nullptr || (next_frame_ = decoder_->next()) == nullptr) return false;
  const std::optional<double> time = decoder_->time_of(*next_frame_);
  const int rate = next_frame_->sample_rate;
  Resampler::check_rate(rate);
  if (!time || *time - origin_ < seconds_in(delay) || *time - origin_ > target) return false;

  // Matroska rounds times to milliseconds. Frames of one size lie on a grid, which gives the rest.
  std::int64_t sample = std::llround((*time - origin_ - seconds_in(delay)) * rate);
  const double tick = av_q2d(decoder_->container().track().time_base) * rate;
  const double off_grid = std::remainder(static_cast<double>(sample - first_frame_samples_), next_frame_->nb_samples);
  if (tick > 1.5 && std::abs(off_grid) <= 1.5 * tick) sample -= std::llround(off_grid);

  // The filter must start where a sample of the file and one of the output coincide.
  const std::int64_t period = std::max(1, rate / std::gcd(rate, rate_));
  unaligned_ = (period - sample % period) % period;
  position_ = delay + (sample + unaligned_) / period * (period * rate_ / rate);
  silence_ = 0;
  decoded_until_ = seconds_in(delay) + static_cast<double>(sample) / rate;
  decoder_->take_damage();
  return position_ <= position;
}

std::span<const float> Playback::take(std::int64_t most) {
  while (taken_ == ready_.size() && !at_end_) {
    ready_.clear();
    taken_ = 0;
    decode_more();
  }
  const auto samples = std::span(ready_).subspan(taken_, std::min<std::size_t>(most, ready_.size() - taken_));
  taken_ += samples.size();
  position_ += std::ssize(samples);
  return samples;
}

std::size_t Playback::read(std::span<float> samples, std::int64_t end) {
  std::size_t filled = 0;
  while (filled < samples.size() && position_ < end) {
    const std::span<const float> part =
        take(std::min(static_cast<std::int64_t>(samples.size() - filled), end - position_));
    if (part.empty()) break;
    std::ranges::copy(part, samples.data() + filled);
    filled += part.size();
  }
  return filled;
}

std::int64_t Playback::skip_gap(int step, std::int64_t most) {
  const std::int64_t edge = samples_in(SampleSource::kGapEdgeSeconds);
  if (silence_given_ - std::ssize(ready_) < edge) return 0;
  const std::int64_t skipped = std::max<std::int64_t>(0, std::min(silence_, most) - edge) / step * step;
  silence_ -= skipped;
  position_ += skipped;
  return skipped;
}

std::vector<Envelope> Playback::survey(std::int64_t end) {
  ChannelSurvey survey;
  const double start = seconds_in(position_);
  while (!at_end_ && decoded_until_ < seconds_in(end)) {
    silence_ = 0;
    if (next_frame_ == nullptr) {
      decode_more();
      continue;
    }
    const AVFrame& frame = *std::exchange(next_frame_, nullptr);
    admit(frame);
    survey.add(frame, std::max(0.0, decoded_until_ - start));
    count(frame);
  }
  position_ = std::max(position_, samples_in(decoded_until_));
  return std::move(survey).finish();
}

void Playback::decode_more() {
  if (silence_ > 0) {
    ready_.resize(std::min<std::int64_t>(silence_, rate_));
    silence_ -= std::ssize(ready_);
    silence_given_ += std::ssize(ready_);
    on_frame_(decoded_until_ - seconds_in(std::ssize(ready_)), decoded_until_);
  } else if (next_frame_ != nullptr) {
    add(*std::exchange(next_frame_, nullptr));
  } else if ((next_frame_ = decoder_->next()) != nullptr) {
    fill_gap_before(*next_frame_);
  } else {
    resampler_.finish(ready_);
    ends_early_ = decoder_->ends_early(decoded_until_);
    if (decoder_->take_damage() && !ends_early_) note_damage(decoded_until_, decoded_until_);
    at_end_ = !start_next_part();
  }
}

bool Playback::start_next_part() {
  const std::optional<Container::Remainder> remainder = decoder_->container().remainder();
  if (!remainder) return false;
  const std::int64_t first_byte = file_.origin() + remainder->first_byte;
  const auto leave_unread = [&](std::string_view what) {
    unread_ = {.code = "unread_audio",
               .message = fmt::format("{} from byte {} on was not read; split or convert the file", what, first_byte)};
    return false;
  };
  if (!remainder->is_next_part) return leave_unread("audio that the header does not list");
  if (++parts_ > kMostParts) return leave_unread(fmt::format("what follows {} joined files", kMostParts));
  file_.set_origin(first_byte);
  try {
    next_frame_ = decoder_.emplace(file_, raw_, track_).next();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_audio && error.code() != ErrorCode::playlist) throw;
    return leave_unread("a joined file");
  }
  if (decoder_->container().tracks().size() > tracks_.size()) leave_unread("a further track of a joined file");
  if (std::exchange(ends_early_, false)) note_damage(decoded_until_, decoded_until_);
  if (next_frame_ != nullptr) origin_ = decoder_->time_of(*next_frame_).value_or(0) - decoded_until_;
  return true;
}

void Playback::fill_gap_before(const AVFrame& frame) {
  const std::optional<double> time = decoder_->time_of(frame);
  const double gap = time ? *time - origin_ - decoded_until_ : 0;
  // A seek goes by the clock and a reading by the count of samples, so they must agree, to Matroska's millisecond.
  const double tick = av_q2d(decoder_->container().track().time_base);
  is_regular_ &= time && std::abs(gap) < (tick * first_rate_ > 1.5 ? 1.5 * tick : 0.5 / first_rate_) &&
                 frame.sample_rate == first_rate_ && frame.ch_layout.nb_channels == first_channels_;
  const bool is_new_clock = gap < -kClockRestart || gap > kLongestGap || silence_added_ + gap > kMostSilence;
  if (is_new_clock) origin_ += gap;
  if (is_new_clock || gap <= kJitter) return;

  resampler_.finish(ready_);
  silence_ = samples_in(gap);
  note_damage(decoded_until_, decoded_until_ + gap);
  decoded_until_ += seconds_in(silence_);
  silence_added_ += gap;
}

void Playback::add(const AVFrame& frame) {
  admit(frame);
  if (decoder_->take_damage()) note_damage(decoded_until_, decoded_until_);
  const std::span<const float> samples = mixer_.mix(frame);
  const std::int64_t dropped = std::min<std::int64_t>(unaligned_, std::ssize(samples));
  unaligned_ -= dropped;
  resampler_.convert(samples.subspan(dropped), frame.sample_rate, ready_);
  count(frame);
}

void Playback::count(const AVFrame& frame) {
  const double start = decoded_until_;
  decoded_until_ += static_cast<double>(frame.nb_samples) / frame.sample_rate;
  silence_given_ = 0;
  on_frame_(start, decoded_until_);
}

// One warning spans all the damage, however much there is.
void Playback::note_damage(double start, double end) {
  if (!damage_) damage_ = Warning{.code = "damaged", .start = start};
  damage_->end = end;
}

std::vector<Warning> Playback::warnings() const {
  std::vector<Warning> warnings;
  if (damage_) {
    Warning& damage = warnings.emplace_back(*damage_);
    damage.message = fmt::format("some audio is damaged or missing, first at {:.1f} s; words there may be lost",
                                 damage.start.value_or(0));
  }
  if (ends_early_) {
    warnings.push_back(
        {.code = "truncated",
         .message = fmt::format("the file ends early, at {:.1f} s; it may be an unfinished copy", decoded_until_),
         .start = decoded_until_});
  }
  if (unread_) warnings.push_back(*unread_);
  return warnings;
}

}  // namespace voxmill
