#include "audio/file_ending.h"

#include <algorithm>
#include <string>
#include <string_view>

namespace voxmill {
namespace {

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t at = bytes.size(); at > 0; --at) value = value << 8 | static_cast<std::uint8_t>(bytes[at - 1]);
  return value;
}

// What writers put down when they cannot go back: 0, or a size near 2 GiB (SoX, ALSA, GStreamer) or 4 GiB (FFmpeg).
bool is_placeholder(std::uint64_t size) {
  return size == 0 || (size >= 0x7FFF'0000 && size <= 0x8000'0000) || size >= 0xFFFF'0000;
}

}  // namespace

RiffLength riff_length(InputFile& file, std::int64_t data_start) {
  const auto present = static_cast<std::uint64_t>(std::max<std::int64_t>(file.size() - data_start, 0));
  const std::string magic = file.bytes_at(0, 4);
  if (magic == "RF64" || magic == "BW64") {
    constexpr std::int64_t kDataSizeField = 28;
    const std::uint64_t claimed = little_endian(file.bytes_at(kDataSizeField, 8));
    if (claimed == 0) return RiffLength::unknown;
    return claimed > present ? RiffLength::cut : RiffLength::whole;
  }
  std::string field = file.bytes_at(std::max<std::int64_t>(data_start - 4, 0), 4);
  if (magic == "RIFX") std::reverse(field.begin(), field.end());
  const std::uint64_t claimed = little_endian(field);
  if (is_placeholder(claimed) || present > UINT32_MAX) return RiffLength::unknown;
  return claimed > present ? RiffLength::cut : RiffLength::whole;
}

OggEnding ogg_ending(InputFile& file) {
  // A page is a header, whose last byte counts the segments, then a byte of size for each, then the segments.
  constexpr std::size_t kHeader = 27;
  constexpr std::size_t kFlagsField = 5;
  constexpr std::uint64_t kEndOfStream = 4;
  constexpr std::size_t kSerialField = 14;
  constexpr std::int64_t kLargestPage = kHeader + 255 + std::size_t{255} * 255;
  const std::string tail = file.bytes_at(std::max<std::int64_t>(file.size() - kLargestPage, 0), kLargestPage);
  const std::size_t start = tail.rfind(std::string_view("OggS\0", 5));
  if (start == std::string::npos) return {};
  const std::string_view page = std::string_view(tail).substr(start);
  if (page.size() < kHeader) return {.cut = true};

  const std::size_t segments = little_endian(page.substr(kHeader - 1, 1));
  std::size_t size = kHeader + segments;
  for (const char segment : page.substr(kHeader, segments)) size += static_cast<std::uint8_t>(segment);
  const bool is_last = (little_endian(page.substr(kFlagsField, 1)) & kEndOfStream) != 0;
  return {.cut = size > page.size() || !is_last,
          .chained = page.substr(kSerialField, 4) != file.bytes_at(kSerialField, 4)};
}

bool ends_inside_transport_packet(InputFile& file) {
  // A packet is the byte 'G' and 187 more, or 203 more if it has error correction.
  const auto starts_packet = [&](std::int64_t from_end) {
    return file.size() >= from_end && file.bytes_at(file.size() - from_end, 1) == "G";
  };
  return !starts_packet(188) && !starts_packet(204);
}

}  // namespace voxmill
