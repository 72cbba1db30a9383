#pragma once

#include <cstdint>
#include <exception>
#include <span>

#include "audio/ffmpeg.h"
#include "base/atomic_file.h"

namespace voxmill {

// 16-bit PCM with no tags, which becomes RF64 past 4 GB. Failures throw write_failed.
class WavWriter {
 public:
  WavWriter(AtomicFile& file, int rate, int channels);
  WavWriter(const WavWriter&) = delete;
  WavWriter& operator=(const WavWriter&) = delete;

  // Interleaved.
  void write(std::span<std::int16_t> samples);
  void finish() { check(av_write_trailer(format_.get())); }

 private:
  void check(int status) const;

  AtomicFile& file_;
  int channels_;
  std::int64_t frames_ = 0;
  std::exception_ptr failure_;  // an exception may not pass through FFmpeg
  ffmpeg::Owned<AVIOContext> io_;
  std::unique_ptr<AVFormatContext, decltype(&avformat_free_context)> format_{nullptr, avformat_free_context};
};

}  // namespace voxmill
