#include "audio/decoder.h"

#include "base/error.h"

namespace voxmill {

const AVFrame* Decoder::next() {
  for (;;) {
    const int status = codec_ ? avcodec_receive_frame(codec_.get(), frame_.get()) : AVERROR(EAGAIN);
    if (status >= 0) {
      if (frame_->nb_samples <= 0) continue;
      has_given_frame_ = true;
      return frame_.get();
    }
    if (has_fed_all_) break;
    if (status != AVERROR(EAGAIN)) last_packet_bad_ = true;
    feed();
  }
  if (!has_given_frame_ && (damaged_ || last_packet_bad_)) {
    throw Error(ErrorCode::not_audio, "is not audio, or is so damaged that none of it can be decoded");
  }
  return nullptr;
}

void Decoder::feed() {
  const Container::Read read = container_.read(*packet_);
  if (read == Container::Read::end) {
    has_fed_all_ = true;
    if (codec_) avcodec_send_packet(codec_.get(), nullptr);
    return;
  }
  damaged_ |= std::exchange(last_packet_bad_, read == Container::Read::damage);
  ever_damaged_ |= damaged_;
  if (read == Container::Read::damage) return;

  // Only now is the codec certain: FFmpeg may learn it from the first packet.
  if (!codec_) open_codec();
  // Plain samples are read in blocks of FFmpeg's choosing, so a short block says nothing.
  last_packet_short_ = (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 && av_get_bits_per_sample(codec_->codec_id) == 0;
  last_packet_bad_ = avcodec_send_packet(codec_.get(), packet_.get()) < 0;
}

void Decoder::open_codec() {
  const AVStream& track = container_.track();
  const char* name = avcodec_get_name(track.codecpar->codec_id);
  const AVCodec* kind = avcodec_find_decoder(track.codecpar->codec_id);
  if (kind == nullptr || kind->type != AVMEDIA_TYPE_AUDIO) {
    throw Error(ErrorCode::not_audio, "has audio in a codec that FFmpeg cannot decode ({}); convert it to WAV", name);
  }
  codec_ = ffmpeg::own(avcodec_alloc_context3(kind));
  int status = avcodec_parameters_to_context(codec_.get(), track.codecpar);
  codec_->pkt_timebase = track.time_base;
  codec_->thread_count = 1;
  if (status >= 0) status = avcodec_open2(codec_.get(), kind, nullptr);
  if (status < 0) {
    throw Error(ErrorCode::not_audio, "has {} audio with a damaged or unsupported header ({})", name,
                ffmpeg::describe(status));
  }
}

std::optional<double> Decoder::time_of(const AVFrame& frame) const {
  if (frame.pts == AV_NOPTS_VALUE) return std::nullopt;
  return static_cast<double>(frame.pts) * av_q2d(container_.track().time_base);
}

bool Decoder::ends_early(double decoded_until) const {
  return container_.ends_early({.decoded_until = decoded_until,
                                .last_packet_bad = last_packet_bad_ || last_packet_short_,
                                .damaged = ever_damaged_});
}

bool Decoder::seek(double seconds) {
  if (!container_.seek(seconds)) return false;
  if (codec_) avcodec_flush_buffers(codec_.get());
  has_fed_all_ = last_packet_bad_ = damaged_ = false;
  return true;
}

}  // namespace voxmill
