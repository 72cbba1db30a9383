#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "audio/container.h"
#include "audio/ffmpeg.h"

namespace voxmill {

// The frames of a file's audio track. Packets that cannot be decoded are skipped.
class Decoder {
 public:
  Decoder(InputFile& file, const std::optional<RawFormat>& raw, int track) : container_(file, raw, track) {}

  // Null at the end. The frame lasts until the next call.
  const AVFrame* next();

  // When a frame starts, in seconds on the container's clock.
  std::optional<double> time_of(const AVFrame& frame) const;

  // As Container::seek.
  bool seek(double seconds);

  // Whether anything was skipped since the last call.
  bool take_damage() { return std::exchange(damaged_, false); }

  // Asked at the end.
  bool ends_early(double decoded_until) const;

  // Zero if it is not known. AAC gives that of its last frame, which says little of the others.
  std::int64_t bit_rate() const { return codec_ && codec_->codec_id != AV_CODEC_ID_AAC ? codec_->bit_rate : 0; }

  const Container& container() const { return container_; }

 private:
  void open_codec();
  void feed();

  Container container_;
  ffmpeg::Owned<AVCodecContext> codec_;
  ffmpeg::Owned<AVPacket> packet_ = ffmpeg::own(av_packet_alloc());
  ffmpeg::Owned<AVFrame> frame_ = ffmpeg::own(av_frame_alloc());
  bool has_fed_all_ = false;
  bool has_given_frame_ = false;
  bool last_packet_bad_ = false;  // damage if another packet follows, and a cut if none does
  bool last_packet_short_ = false;
  bool damaged_ = false;
  bool ever_damaged_ = false;
};

}  // namespace voxmill
