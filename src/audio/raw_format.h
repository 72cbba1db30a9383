#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace voxmill {

inline constexpr int kMaxChannels = 64;

// The encoding of Dialogic's ADPCM, and its files' extension.
inline constexpr std::string_view kDialogic = "vox";

// How to read a file that has no header.
struct RawFormat {
  std::string encoding;  // as in Deepgram's API
  int sample_rate = 0;
  int channels = 0;
};

// "mulaw, alaw, ..."
std::string raw_encoding_names();

// With the encoding's usual values in place of zeros. Throws `usage`.
RawFormat completed(RawFormat format);

// FFmpeg's name for a completed format.
const char* demuxer_for(const RawFormat& format);

// Interleaved samples as the bytes of a WAV file, so that they are mixed and resampled just as a file's are.
// Throws `usage` if the rate or the number of channels is out of range.
std::string float_wav_of(const float* samples, std::size_t frames, int channels, int sample_rate);

}  // namespace voxmill
