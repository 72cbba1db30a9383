#include "audio/wav_writer.h"

#include "base/error.h"

namespace voxmill {

WavWriter::WavWriter(AtomicFile& file, int rate, int channels) : file_(file), channels_(channels) {
  constexpr int kWriteBytes = 65536;
  // The pointer is to constant bytes from FFmpeg 7 on.
  const auto write_bytes = [](void* self, auto* bytes, int count) {
    auto& writer = *static_cast<WavWriter*>(self);
    try {
      writer.file_.write({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(count)});
      return count;
    } catch (...) {
      writer.failure_ = std::current_exception();
      return AVERROR(EIO);
    }
  };
  const auto seek = [](void* self, std::int64_t offset, int whence) {
    return static_cast<WavWriter*>(self)->file_.seek(offset, whence);
  };
  io_ = ffmpeg::own(avio_alloc_context(static_cast<unsigned char*>(av_malloc(kWriteBytes)), kWriteBytes, 1, this,
                                       nullptr, write_bytes, seek));
  AVFormatContext* format = nullptr;
  check(avformat_alloc_output_context2(&format, nullptr, "wav", nullptr));
  format_.reset(format);
  format->pb = io_.get();
  format->flags |= AVFMT_FLAG_BITEXACT;
  AVStream* stream = avformat_new_stream(format, nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  stream->codecpar->codec_type = AVMEDIA_TYPE_AUDIO;
  stream->codecpar->codec_id = AV_CODEC_ID_PCM_S16LE;
  stream->codecpar->sample_rate = rate;
  av_channel_layout_default(&stream->codecpar->ch_layout, channels);
  check(av_opt_set(format->priv_data, "rf64", "auto", 0));
  check(avformat_write_header(format, nullptr));
}

void WavWriter::write(std::span<std::int16_t> samples) {
  const auto packet = ffmpeg::own(av_packet_alloc());
  packet->data = reinterpret_cast<std::uint8_t*>(samples.data());
  packet->size = static_cast<int>(samples.size_bytes());
  packet->pts = packet->dts = frames_;
  frames_ += packet->duration = std::ssize(samples) / channels_;
  check(av_write_frame(format_.get(), packet.get()));
}

void WavWriter::check(int status) const {
  if (failure_) std::rethrow_exception(failure_);
  if (status < 0)
    throw Error(ErrorCode::write_failed, "its copy cannot be written as WAV: {}", ffmpeg::describe(status));
}

}  // namespace voxmill
