#include "audio/channel_mixer.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "base/error.h"

namespace voxmill {
namespace {

// Shares of the channels' energy that is left in their average. Two unrelated voices leave a half.
constexpr double kCancelBelow = 0.01;
constexpr double kCancelUntil = 0.1;

// Some programs write floats on the scale of 16-bit integers. Anything far louder would overflow when squared.
constexpr double kLoudest = 32768;

template <typename Sample>
float to_float(Sample sample) {
  if constexpr (std::is_floating_point_v<Sample>) {
    return std::isfinite(sample) ? static_cast<float>(std::clamp<double>(sample, -kLoudest, kLoudest)) : 0;
  } else if constexpr (std::is_unsigned_v<Sample>) {
    return static_cast<float>(sample - 128) / 128;
  } else {
    return static_cast<float>(sample) / static_cast<float>(std::uint64_t{1} << (8 * sizeof(Sample) - 1));
  }
}

template <typename Sample>
void copy_channel_of(const AVFrame& frame, int channel, std::span<float> samples) {
  const bool planar = av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format)) != 0;
  const Sample* first = reinterpret_cast<const Sample*>(frame.extended_data[planar ? channel : 0]);
  if (!planar) first += channel;
  const std::size_t stride = planar ? 1 : frame.ch_layout.nb_channels;
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = to_float(first[i * stride]);
}

double energy_of(std::span<const float> samples) {
  double energy = 0;
  for (const float sample : samples) energy += static_cast<double>(sample) * sample;
  return energy;
}

}  // namespace

void copy_channel(const AVFrame& frame, int channel, std::vector<float>& samples) {
  if (channel >= frame.ch_layout.nb_channels) return samples.assign(frame.nb_samples, 0);
  samples.resize(frame.nb_samples);
  switch (av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame.format))) {
    case AV_SAMPLE_FMT_U8:
      return copy_channel_of<std::uint8_t>(frame, channel, samples);
    case AV_SAMPLE_FMT_S16:
      return copy_channel_of<std::int16_t>(frame, channel, samples);
    case AV_SAMPLE_FMT_S32:
      return copy_channel_of<std::int32_t>(frame, channel, samples);
    case AV_SAMPLE_FMT_S64:
      return copy_channel_of<std::int64_t>(frame, channel, samples);
    case AV_SAMPLE_FMT_FLT:
      return copy_channel_of<float>(frame, channel, samples);
    case AV_SAMPLE_FMT_DBL:
      return copy_channel_of<double>(frame, channel, samples);
    default:
      throw Error(ErrorCode::not_audio, "has samples of an unknown type; convert it to WAV");
  }
}

std::span<const float> ChannelMixer::mix(const AVFrame& frame) {
  // A stream may lose channels on the way, and the mix keeps its level.
  present_.resize(frame.ch_layout.nb_channels);
  std::iota(present_.begin(), present_.end(), 0);
  if (!chosen_.empty()) std::erase_if(present_, [&](int channel) { return std::ranges::count(chosen_, channel) == 0; });
  if (present_.size() <= 1) {
    copy_channel(frame, present_.empty() ? frame.ch_layout.nb_channels : present_[0], mix_);
    return mix_;
  }

  const int centre = av_channel_layout_index_from_channel(&frame.ch_layout, AV_CHAN_FRONT_CENTER);
  mix_.assign(frame.nb_samples, 0);
  double energy = 0;
  float weights = 0;
  for (const int channel : present_) {
    const float weight = channel == centre ? 2 * static_cast<float>(present_.size() - 1) : 1;
    copy_channel(frame, channel, channel_);
    energy += weight * energy_of(channel_);
    weights += weight;
    for (std::size_t i = 0; i < mix_.size(); ++i) mix_[i] += weight * channel_[i];
  }
  for (float& sample : mix_) sample /= weights;
  energy /= weights;

  // A miswired microphone gives one signal and its inverse, whose average is silence.
  is_cancelling_ = energy_of(mix_) < (is_cancelling_ ? kCancelUntil : kCancelBelow) * energy;
  if (!is_cancelling_) return mix_;
  for (const int channel : present_) {
    copy_channel(frame, channel, mix_);
    if (energy_of(mix_) >= energy / 4) break;
  }
  return mix_;
}

}  // namespace voxmill
