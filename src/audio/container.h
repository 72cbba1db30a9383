#pragma once

#include <cstdint>
#include <exception>
#include <optional>

#include "audio/ffmpeg.h"
#include "audio/input_file.h"
#include "audio/raw_format.h"
#include "audio/tracks.h"

namespace voxmill {

// The packets of one of a file's audio tracks. FFmpeg sees the file's bytes and nothing else: no name, no other file
// and no network. Times are seconds on the container's own clock.
class Container {
 public:
  // Throws if there are more than kMaxChannels.
  static void check_channels(int count);

  // `track` is an AudioTrack::number, or 0 for the one that a player would choose.
  Container(InputFile& file, const std::optional<RawFormat>& raw, int track);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  enum class Read { packet, damage, end };
  Read read(AVPacket& packet);

  // Moves to a packet at or before `seconds`. After a failure the position is unknown.
  bool seek(double seconds);
  bool has_exact_seeking() const { return has_exact_seeking_; }

  const AVStream& track() const { return *track_; }
  std::vector<AudioTrack> tracks() const { return tracks_in(listed_streams()); }

  // When playback starts, if there is a picture or another track that may start before the audio.
  std::optional<double> playback_start() const { return playback_start_; }

  // Claimed or estimated.
  std::optional<double> expected_seconds() const { return expected_seconds_; }

  // How decoding went, once it has reached the end.
  struct Outcome {
    double decoded_until = 0;
    bool last_packet_bad = false;
    bool damaged = false;
  };
  bool ends_early(const Outcome& outcome) const;

  // Audio that the packets did not reach. Asked at the end.
  struct Remainder {
    std::int64_t first_byte = 0;
    bool is_next_part = false;  // a joined file, or the stream that takes this one's place in a broadcast
  };
  std::optional<Remainder> remainder() const;

 private:
  static int read_bytes(void* self, std::uint8_t* bytes, int count);
  static std::int64_t seek_bytes(void* self, std::int64_t offset, int whence);
  static int refuse_to_open(AVFormatContext* format, AVIOContext** io, const char* url, int flags,
                            AVDictionary** options);

  void open(const std::optional<RawFormat>& raw);
  void open_raw(const RawFormat& raw);
  int open_as(const AVInputFormat& kind, AVDictionary* options = nullptr);
  std::span<AVStream*> listed_streams() const;
  void note_place(const AVPacket& packet);
  void find_track();
  void study_ending();
  bool is(const char* names) const;
  void rethrow_read_failure() const;

  InputFile& file_;
  std::int64_t position_ = 0;
  std::exception_ptr read_failure_;  // an exception may not pass through FFmpeg
  bool wanted_another_file_ = false;
  ffmpeg::Owned<AVIOContext> io_;
  ffmpeg::Owned<AVFormatContext> format_;
  int track_number_;
  std::size_t listed_streams_ = SIZE_MAX;  // a broadcast's later streams are no tracks beside its first ones
  AVStream* track_ = nullptr;

  bool has_exact_seeking_ = false;
  bool has_given_packet_ = false;
  int errors_in_a_row_ = 0;
  std::optional<double> playback_start_;
  std::optional<double> expected_seconds_;
  std::optional<bool> is_cut_;  // where the bytes alone tell
  double claimed_until_ = 0;
  double packets_until_ = 0;
  std::int64_t last_packet_end_ = 0;  // in bytes, and zero after a seek
  std::optional<std::int64_t> later_stream_start_;
};

}  // namespace voxmill
