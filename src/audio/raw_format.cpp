#include "audio/raw_format.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "audio/resampler.h"
#include "base/ascii.h"
#include "base/error.h"

namespace voxmill {
namespace {

struct Encoding {
  std::string_view name;
  const char* demuxer;
  int usual_rate;  // zero if there is none
  bool is_fixed;   // at that rate, in one channel
};

constexpr Encoding kEncodings[] = {{"mulaw", "mulaw", 8000, false}, {"alaw", "alaw", 8000, false},
                                   {"linear16", "s16le", 0, false}, {"gsm", "gsm", 8000, true},
                                   {"g722", "g722", 16000, true},   {"g729", "g729", 8000, true},
                                   {kDialogic, "u8", 8000, false}};

const Encoding& encoding_named(std::string_view name) {
  const auto* found = std::ranges::find(kEncodings, name, &Encoding::name);
  if (found != std::end(kEncodings)) return *found;
  throw Error(ErrorCode::usage, "there is no encoding '{:.40}'; choose one of {}", name, raw_encoding_names());
}

struct FloatWavHeader {
  char riff[4] = {'R', 'I', 'F', 'F'};
  std::uint32_t riff_bytes = 0;
  char format_chunk[8] = {'W', 'A', 'V', 'E', 'f', 'm', 't', ' '};
  std::uint32_t format_bytes = 16;
  std::uint16_t float_tag = 3;
  std::uint16_t channels = 0;
  std::uint32_t sample_rate = 0;
  std::uint32_t bytes_a_second = 0;
  std::uint16_t frame_bytes = 0;
  std::uint16_t sample_bits = 32;
  char data_chunk[4] = {'d', 'a', 't', 'a'};
  std::uint32_t data_bytes = 0;
};
static_assert(sizeof(FloatWavHeader) == 44 && std::endian::native == std::endian::little);

// The largest value means that the size is not known.
std::uint32_t size_field(std::size_t bytes) { return std::min<std::size_t>(bytes, UINT32_MAX); }

}  // namespace

std::string raw_encoding_names() {
  std::string names;
  for (const Encoding& encoding : kEncodings) names.append(names.empty() ? "" : ", ").append(encoding.name);
  return names;
}

RawFormat completed(RawFormat format) {
  format.encoding = ascii_lower_case(format.encoding);
  const Encoding& encoding = encoding_named(format.encoding);
  if (format.sample_rate == 0) format.sample_rate = encoding.usual_rate;
  if (format.channels == 0) format.channels = 1;
  if (format.sample_rate < Resampler::kLowestRate || format.sample_rate > Resampler::kHighestRate) {
    throw Error(ErrorCode::usage, "{} needs a --sample-rate from {} to {} Hz, such as 8000", encoding.name,
                Resampler::kLowestRate, Resampler::kHighestRate);
  }
  if (encoding.is_fixed && (format.sample_rate != encoding.usual_rate || format.channels != 1)) {
    throw Error(ErrorCode::usage, "{} is always one channel at {} Hz", encoding.name, encoding.usual_rate);
  }
  if (encoding.name == kDialogic && format.channels != 1) throw Error(ErrorCode::usage, "vox is always one channel");
  return format;
}

const char* demuxer_for(const RawFormat& format) { return encoding_named(format.encoding).demuxer; }

std::string float_wav_of(const float* samples, std::size_t frames, int channels, int sample_rate) {
  if (channels < 1 || channels > kMaxChannels) {
    throw Error(ErrorCode::usage, "there must be 1 to {} channels, not {}", kMaxChannels, channels);
  }
  if (sample_rate < Resampler::kLowestRate || sample_rate > Resampler::kHighestRate) {
    throw Error(ErrorCode::usage, "the sample rate must be from {} to {} Hz, not {}", Resampler::kLowestRate,
                Resampler::kHighestRate, sample_rate);
  }
  const std::size_t frame_bytes = channels * sizeof(float);
  if (frames > PTRDIFF_MAX / 2 / frame_bytes) throw Error(ErrorCode::usage, "no memory holds {} frames", frames);
  const std::size_t bytes = frames * frame_bytes;
  const FloatWavHeader header{.riff_bytes = size_field(bytes + sizeof(FloatWavHeader) - 8),
                              .channels = static_cast<std::uint16_t>(channels),
                              .sample_rate = static_cast<std::uint32_t>(sample_rate),
                              .bytes_a_second = size_field(sample_rate * frame_bytes),
                              .frame_bytes = static_cast<std::uint16_t>(frame_bytes),
                              .data_bytes = size_field(bytes)};
  std::string wav;
  wav.reserve(sizeof header + bytes);
  wav.append(reinterpret_cast<const char*>(&header), sizeof header);
  if (bytes > 0) wav.append(reinterpret_cast<const char*>(samples), bytes);
  return wav;
}

}  // namespace voxmill
