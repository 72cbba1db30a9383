#include "audio/file_ending.h"

#include <algorithm>
#include <array>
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

bool starts_chunk_or_tag(std::string_view bytes, std::uint64_t bytes_left) {
  constexpr std::size_t kWave64Size = 16;
  if (bytes.starts_with("ID3") || bytes.starts_with("APETAGEX") || bytes.starts_with("RIFF")) return true;
  if (!std::ranges::all_of(bytes.substr(0, 4), [](char byte) { return byte >= ' ' && byte <= '~'; })) return false;
  const std::string big_endian(bytes.rend() - 8, bytes.rend() - 4);
  return std::min({little_endian(bytes.substr(4, 4)), little_endian(big_endian),
                   little_endian(bytes.substr(kWave64Size, 8))}) <= bytes_left;
}

RiffLength judge_length(InputFile& file, std::int64_t data_start, std::uint64_t claimed, std::uint64_t present) {
  if (claimed > present) return RiffLength::cut;
  return has_samples_after(file, data_start + static_cast<std::int64_t>(claimed)) ? RiffLength::unknown
                                                                                  : RiffLength::whole;
}

}  // namespace

bool has_samples_after(InputFile& file, std::int64_t position) {
  constexpr std::int64_t kMostPadding = 1024;
  constexpr std::size_t kAlignment = 8;
  const std::int64_t left = file.size() - position;
  if (left <= kMostPadding) return false;
  const std::string head = file.bytes_at(position, kMostPadding);
  if (std::ssize(head) < kMostPadding) return false;
  const std::size_t zeros = std::min(head.find_first_not_of('\0'), kAlignment);
  return std::ranges::none_of(std::array<std::size_t, 3>{0, 1, zeros}, [&](std::size_t padding) {
    return starts_chunk_or_tag(std::string_view(head).substr(padding), left);
  });
}

std::optional<std::int64_t> find_joined_file(InputFile& file, std::int64_t position) {
  constexpr std::int64_t kBlock = 1 << 16;
  constexpr std::size_t kMagicSize = 4;
  // An MP4 starts with the size of its first box.
  const std::int64_t lead = file.bytes_at(4, kMagicSize) == "ftyp" ? 4 : 0;
  const std::string magic = file.bytes_at(lead, kMagicSize);
  // A tag may hold these letters too, as "PERFORMER" does, so the form's name must follow.
  const std::string form = magic == "RIFF" || magic == "FORM" ? file.bytes_at(8, 3) : "";
  for (; position + lead < file.size(); position += kBlock) {
    const std::string block = file.bytes_at(position + lead, kBlock + kMagicSize);
    for (std::size_t at = block.find(magic); at != std::string::npos; at = block.find(magic, at + 1)) {
      const std::int64_t start = position + static_cast<std::int64_t>(at);
      if (file.bytes_at(start + 8, form.size()) == form) return start;
    }
  }
  return std::nullopt;
}

RiffLength riff_length(InputFile& file, std::int64_t data_start) {
  const auto present = static_cast<std::uint64_t>(std::max<std::int64_t>(file.size() - data_start, 0));
  const std::string magic = file.bytes_at(0, 4);
  if (magic == "RF64" || magic == "BW64") {
    constexpr std::int64_t kDataSizeField = 28;
    const std::uint64_t claimed = little_endian(file.bytes_at(kDataSizeField, 8));
    if (claimed == 0) return RiffLength::unknown;
    return judge_length(file, data_start, claimed, present);
  }
  std::string field = file.bytes_at(std::max<std::int64_t>(data_start - 4, 0), 4);
  if (magic == "RIFX") std::reverse(field.begin(), field.end());
  const std::uint64_t claimed = little_endian(field);
  if (is_placeholder(claimed) || present > UINT32_MAX) return RiffLength::unknown;
  return judge_length(file, data_start, claimed, present);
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
