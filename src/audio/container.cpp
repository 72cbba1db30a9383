#include "audio/container.h"

extern "C" {
#include <libavutil/avstring.h>
}

#include <algorithm>
#include <cmath>
#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "audio/file_ending.h"
#include "base/bundles.h"
#include "base/error.h"

namespace voxmill {
namespace {

constexpr int kBufferBytes = 1 << 15;
constexpr int kLeastProbeScore = 5;  // below it, FFmpeg has seen one sync word, as it would in any noise
constexpr int kMostErrorsInARow = 100;

// Encoder delay and padding, or the last picture's duration, make a whole file a little shorter than it claims.
constexpr double kAudioLengthSlack = 0.3;
constexpr double kVideoLengthSlack = 1.0;

constexpr const char* kPlaylists = "concat,dash,hls,imf,rtp,rtsp,sdp,webm_dash_manifest";
constexpr const char* kPlainSamples = "aiff,caf,w64";  // a WAV's stale length is mended instead
constexpr const char* kEndingByTheirHeaders = "aiff,asf,caf,matroska,mov,w64,wav";
constexpr const char* kExactlySeekable = "aiff,alaw,au,caf,flac,matroska,mov,mp3,mulaw,nistsphere,ogg,s16le,w64,wav";

Error playlist_error() {
  return {ErrorCode::playlist, "is a playlist or refers to other files, which are never opened; name the recordings"};
}

Error unknown_format_error() {
  return {ErrorCode::not_audio,
          "is not audio or video in any known format; export it as WAV; for bare samples, give --encoding"};
}

// Bare samples have spaces and line ends only where they are loud, and then have other bytes too.
bool starts_as_text(std::string_view head) {
  return head.find_first_of(" \n") != head.npos && std::ranges::none_of(head, [](unsigned char byte) {
           return byte < '\t' || (byte > '\r' && byte < ' ') || byte >= 0xF8;
         });
}

Error no_track_error() { return {ErrorCode::not_audio, "has no audio track"}; }

// FFmpeg knows these by their file names alone, or not at all.
bool starts_as_playlist(InputFile& file) {
  std::string head = file.bytes_at(0, 16);
  if (head.starts_with("\xEF\xBB\xBF")) head.erase(0, 3);
  return head.starts_with("#EXTM3U") || head.starts_with("[playlist]");
}

// DSS Pro, plain or encrypted, and Sony's DVF and MSV.
bool starts_as_dictation(InputFile& file) {
  const std::string head = file.bytes_at(0, 8);
  return head.find("ds2") == 1 || head.starts_with("\003enc") || head == "MS_VOICE";
}

const std::string& audio_decoder_names() {
  static const std::string names = [] {
    std::string list;
    void* cursor = nullptr;
    while (const AVCodec* codec = av_codec_iterate(&cursor)) {
      if (codec->type == AVMEDIA_TYPE_AUDIO && av_codec_is_decoder(codec) != 0) list.append(codec->name).append(",");
    }
    return list;
  }();
  return names;
}

std::span<AVStream*> streams_of(const AVFormatContext& format) { return {format.streams, format.nb_streams}; }

bool plays(const AVStream* stream) { return (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0; }

// Zero if it is not known.
double seconds_of(std::int64_t ticks, AVRational tick) {
  return ticks == AV_NOPTS_VALUE ? 0 : static_cast<double>(ticks) * av_q2d(tick);
}

double length_of(const AVFormatContext& format, const AVStream* track) {
  const double length = track != nullptr ? seconds_of(track->duration, track->time_base) : 0;
  return length > 0 ? length : seconds_of(format.duration, AVRational{1, AV_TIME_BASE});
}

// Where the track's last packet ends, by the file's index.
std::int64_t indexed_bytes(AVStream* track) {
  const AVIndexEntry* last = avformat_index_get_entry(track, avformat_index_get_entries_count(track) - 1);
  return last != nullptr ? av_sat_add64(last->pos, last->size) : 0;
}

// A frame of GSM need only begin with the digit D, as every byte of silence in A-law does.
bool is_silent_a_law(InputFile& file) {
  constexpr int kFrameBytes = 33;
  return std::ranges::all_of(file.bytes_at(0, kFrameBytes), [](unsigned char byte) { return (byte & 0x70) == 0x50; });
}

// Bare samples can look a little like a format that has only sync words.
bool rules_out_bare_samples(const AVInputFormat* kind, int score) {
  if (score < AVPROBE_SCORE_EXTENSION) return false;
  const std::string_view name = kind->name;
  return name == "mpegts" || (score > AVPROBE_SCORE_EXTENSION && name != "gsm");
}

}  // namespace

void Container::check_channels(int count) {
  if (count <= kMaxChannels) return;
  throw Error(ErrorCode::limit_exceeded, "has {} channels; the limit is {}", count, kMaxChannels);
}

Container::Container(InputFile& file, const std::optional<RawFormat>& raw, int track)
    : file_(file), track_number_(track) {
  static std::once_flag quiet;
  std::call_once(quiet, av_log_set_level, AV_LOG_QUIET);

  auto* buffer = static_cast<std::uint8_t*>(av_malloc(kBufferBytes));
  if (buffer == nullptr) throw std::bad_alloc();
  io_ = ffmpeg::own(avio_alloc_context(buffer, kBufferBytes, 0, this, read_bytes, nullptr, seek_bytes));
  open(raw);
  if (is("mpegts") && audio_track(listed_streams(), 0) != nullptr) listed_streams_ = format_->nb_streams;
  study_ending();
  find_track();
  check_channels(track_->codecpar->ch_layout.nb_channels);
}

void Container::open(const std::optional<RawFormat>& raw) {
  if (starts_as_playlist(file_)) throw playlist_error();
  if (starts_as_dictation(file_)) {
    throw Error(ErrorCode::not_audio,
                "is in a dictation recorder's format that FFmpeg cannot decode; export it as WAV with the recorder's "
                "software");
  }
  const AVInputFormat* kind = nullptr;
  const int score = av_probe_input_buffer2(io_.get(), &kind, "", nullptr, 0, 0);
  rethrow_read_failure();
  if (score >= kLeastProbeScore && av_match_list(kind->name, kPlaylists, ',') > 0) throw playlist_error();
  if (!rules_out_bare_samples(kind, score)) {
    const std::string head = file_.bytes_at(0, 4096);
    if (const std::string_view advice = advice_on_bundle(head); !advice.empty()) {
      throw Error(ErrorCode::not_audio, "{}", advice);
    }
    if (starts_as_text(head)) throw Error(ErrorCode::not_audio, "is not audio but text");
    if (raw) return open_raw(*raw);
  }
  if (score < kLeastProbeScore) throw unknown_format_error();
  if (std::string_view(kind->name) == "gsm" && is_silent_a_law(file_)) throw unknown_format_error();

  // The length in so large a WAV has wrapped. If it could seek, FFmpeg would search the samples past it for chunks.
  if (std::string_view(kind->name) == "wav" && file_.size() > UINT32_MAX) io_->seekable = 0;
  const int status = open_as(*kind);
  io_->seekable = AVIO_SEEKABLE_NORMAL;
  if (status >= 0) return;
  if (wanted_another_file_) throw playlist_error();
  if (score <= AVPROBE_SCORE_EXTENSION) throw unknown_format_error();
  throw Error(ErrorCode::not_audio, "is a damaged or unfinished {} file, and cannot be opened ({})",
              kind->long_name != nullptr ? kind->long_name : kind->name, ffmpeg::describe(status));
}

void Container::open_raw(const RawFormat& raw) {
  const AVInputFormat* kind = av_find_input_format(demuxer_for(raw));
  if (kind == nullptr) throw Error(ErrorCode::not_audio, "this build of FFmpeg cannot read {}", raw.encoding);
  avio_seek(io_.get(), 0, SEEK_SET);
  AVDictionary* options = nullptr;
  av_dict_set_int(&options, "sample_rate", raw.sample_rate, 0);
  av_dict_set(&options, "ch_layout", fmt::format("{}C", raw.channels).c_str(), 0);
  if (const int status = open_as(*kind, options); status < 0) {
    throw Error(ErrorCode::not_audio, "cannot be read as {} ({})", raw.encoding, ffmpeg::describe(status));
  }
  // FFmpeg has a decoder for it but no demuxer, so it is read as bytes, of which each holds two samples.
  if (raw.encoding == kDialogic) {
    AVStream& stream = *format_->streams[0];
    stream.codecpar->codec_id = AV_CODEC_ID_ADPCM_IMA_OKI;
    stream.codecpar->bits_per_coded_sample = 4;
    stream.codecpar->bit_rate = std::int64_t{4} * raw.sample_rate;
    stream.time_base = {2, raw.sample_rate};
  }
}

// It frees the options.
int Container::open_as(const AVInputFormat& kind, AVDictionary* options) {
  AVFormatContext* format = ffmpeg::own(avformat_alloc_context()).release();
  format->pb = io_.get();
  format->opaque = this;
  format->io_open = refuse_to_open;

  av_dict_set(&options, "protocol_whitelist", "", 0);
  av_dict_set(&options, "codec_whitelist", audio_decoder_names().c_str(), 0);  // no picture is ever decoded
  // A QuickTime reference then comes to refuse_to_open, and does not pass for an empty track.
  av_dict_set(&options, "enable_drefs", "1", 0);
  av_dict_set(&options, "use_absolute_path", "1", 0);
  // Searching plain samples for a hidden codec costs more than decoding them.
  if (std::string_view(kind.name) == "wav") av_dict_set(&options, "max_probe_packets", "1", 0);
  const int status = avformat_open_input(&format, "", &kind, &options);
  av_dict_free(&options);
  format_.reset(format);
  rethrow_read_failure();
  return status;
}

// Runs before FFmpeg has estimated anything, so that a length is one that the file claims.
void Container::study_ending() {
  has_exact_seeking_ = is(kExactlySeekable);
  claimed_until_ = length_of(*format_, audio_track(listed_streams(), track_number_));
  if (is("wav")) {
    const RiffLength length = riff_length(file_, avio_tell(io_.get()));
    is_cut_ = length == RiffLength::cut;
    if (length == RiffLength::unknown) av_opt_set_int(format_->priv_data, "ignore_length", 1, 0);
  } else if (is("ogg")) {
    const OggEnding ending = ogg_ending(file_);
    is_cut_ = ending.cut;
    has_exact_seeking_ = !ending.chained;
  } else if (is("mpegts")) {
    is_cut_ = ends_inside_transport_packet(file_);
  } else if (is("avi")) {
    constexpr std::int64_t kRiffHeader = 8;
    const RiffLength length = riff_length(file_, kRiffHeader);
    if (length == RiffLength::cut) is_cut_ = true;
    if (length == RiffLength::unknown) claimed_until_ = 0;
  } else if (const AVStream* track = audio_track(listed_streams(), track_number_);
             is("caf") && track != nullptr && track->codecpar->sample_rate > 0) {
    // FFmpeg gives a CAF's length only as a count of samples.
    claimed_until_ =
        std::max(claimed_until_, seconds_of(track->nb_frames, AVRational{1, track->codecpar->sample_rate}));
  }
}

std::span<AVStream*> Container::listed_streams() const {
  return streams_of(*format_).first(std::min<std::size_t>(listed_streams_, format_->nb_streams));
}

void Container::find_track() {
  const auto playing = std::ranges::count_if(streams_of(*format_), plays);
  const bool lists_tracks = (format_->ctx_flags & AVFMTCTX_NOHEADER) == 0;
  track_ = audio_track(listed_streams(), track_number_);
  // Reading ahead costs more than decoding a short clip, and a plain audio file needs none.
  if (!lists_tracks || playing > 1 || track_ == nullptr || track_->codecpar->codec_id == AV_CODEC_ID_NONE) {
    avformat_find_stream_info(format_.get(), nullptr);
    rethrow_read_failure();
    track_ = audio_track(listed_streams(), track_number_);
    if (track_ == nullptr && track_number_ > 0) {
      throw Error(ErrorCode::not_audio, "has no audio track {}; it has {}", track_number_,
                  std::ranges::count_if(listed_streams(), is_audio));
    }
    if (track_ == nullptr) throw wanted_another_file_ ? playlist_error() : no_track_error();
    // An FLV makes its claim in its first packet.
    if (is("flv")) claimed_until_ = length_of(*format_, nullptr);
    if (format_->nb_streams > 1 && format_->start_time != AV_NOPTS_VALUE) {
      playback_start_ = seconds_of(format_->start_time, AVRational{1, AV_TIME_BASE});
    }
  }
  // Its frames vary in size, so a time in milliseconds cannot be made exact.
  if (is("matroska") && track_->codecpar->codec_id == AV_CODEC_ID_VORBIS) has_exact_seeking_ = false;
  // FFmpeg times a seek in it by the byte rate, which is rounded, or in the header even wrong.
  if (std::string_view(avcodec_get_name(track_->codecpar->codec_id)).starts_with("adpcm_")) has_exact_seeking_ = false;
  if (const double length = length_of(*format_, track_); length > 0) expected_seconds_ = length;

  // Most containers claim one length for all tracks, so the others must be read to see whether it is reached.
  if (claimed_until_ > 0 && !is("mov")) return;
  for (AVStream* stream : listed_streams()) {
    if (stream != track_) stream->discard = AVDISCARD_ALL;
  }
}

Container::Read Container::read(AVPacket& packet) {
  for (;;) {
    av_packet_unref(&packet);
    const int status = av_read_frame(format_.get(), &packet);
    rethrow_read_failure();
    if (status < 0) {
      if (wanted_another_file_ && !has_given_packet_) throw playlist_error();
      const bool at_end = status == AVERROR_EOF || avio_feof(io_.get()) != 0;
      return at_end || ++errors_in_a_row_ > kMostErrorsInARow ? Read::end : Read::damage;
    }
    errors_in_a_row_ = 0;
    note_place(packet);
    const AVStream* stream = format_->streams[packet.stream_index];
    const AVRational tick = stream->time_base;
    const double start = seconds_of(packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts, tick);
    packets_until_ = std::max(packets_until_, start + seconds_of(packet.duration, tick));
    // FFmpeg learns when H.264 in Matroska starts only by decoding it.
    if (playback_start_ && stream != track_ && packet.pts != AV_NOPTS_VALUE && plays(stream) && is("matroska")) {
      playback_start_ = std::min(*playback_start_, start);
    }
    // An empty packet would tell the decoder that the track is over.
    if (packet.stream_index == track_->index && packet.size > 0) {
      has_given_packet_ = true;
      return Read::packet;
    }
  }
}

void Container::note_place(const AVPacket& packet) {
  if (packet.pos < 0) return;
  if (packet.stream_index == track_->index) {
    last_packet_end_ = std::max(last_packet_end_, packet.pos + (is("mpegts") ? 1 : packet.size));
  } else if (std::cmp_greater_equal(packet.stream_index, listed_streams_) &&
             is_audio(format_->streams[packet.stream_index])) {
    later_stream_start_ = std::min(later_stream_start_.value_or(packet.pos), packet.pos);
  }
}

std::optional<Container::Remainder> Container::remainder() const {
  if (later_stream_start_) return Remainder{*later_stream_start_, *later_stream_start_ >= last_packet_end_};
  if (last_packet_end_ == 0 || !is(kEndingByTheirHeaders)) return std::nullopt;
  if (is(kPlainSamples) && has_samples_after(file_, last_packet_end_) &&
      file_.bytes_at(last_packet_end_, 4) != file_.bytes_at(0, 4)) {
    return Remainder{last_packet_end_, false};
  }
  const std::optional<std::int64_t> joined = find_joined_file(file_, last_packet_end_);
  return joined ? std::optional(Remainder{*joined, true}) : std::nullopt;
}

bool Container::seek(double seconds) {
  last_packet_end_ = 0;
  const double ticks = seconds / av_q2d(track_->time_base);
  if (!(std::abs(ticks) < 1e17)) return false;
  const int status = av_seek_frame(format_.get(), track_->index, std::llround(ticks), AVSEEK_FLAG_BACKWARD);
  rethrow_read_failure();
  return status >= 0;
}

bool Container::ends_early(const Outcome& outcome) const {
  if (errors_in_a_row_ > kMostErrorsInARow) return true;
  if (is_cut_) return *is_cut_;
  if (is("mov") && indexed_bytes(track_) > file_.size()) return true;
  if (is("mp3")) {
    // What follows its last frame is a tag. It has no clock, so damage also leaves it shorter than it claims.
    if (outcome.damaged) return false;
  } else if (outcome.last_packet_bad) {
    return true;
  }
  const double slack = playback_start_ ? kVideoLengthSlack : kAudioLengthSlack;
  return std::max(outcome.decoded_until, packets_until_) < claimed_until_ - slack;
}

bool Container::is(const char* names) const { return av_match_list(format_->iformat->name, names, ',') > 0; }

void Container::rethrow_read_failure() const {
  if (read_failure_) std::rethrow_exception(read_failure_);
}

int Container::read_bytes(void* self, std::uint8_t* bytes, int count) {
  auto& container = *static_cast<Container*>(self);
  try {
    const std::span buffer(reinterpret_cast<char*>(bytes), static_cast<std::size_t>(count));
    const auto filled = static_cast<int>(container.file_.read_at(container.position_, buffer));
    container.position_ += filled;
    return filled > 0 ? filled : AVERROR_EOF;
  } catch (...) {
    container.read_failure_ = std::current_exception();
    return AVERROR(EIO);
  }
}

// FFmpeg turns every relative move into an absolute one.
std::int64_t Container::seek_bytes(void* self, std::int64_t offset, int whence) {
  auto& container = *static_cast<Container*>(self);
  try {
    if (whence == AVSEEK_SIZE) return container.file_.size();
    if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);
    return container.position_ = offset;
  } catch (...) {
    container.read_failure_ = std::current_exception();
    return AVERROR(EIO);
  }
}

int Container::refuse_to_open(AVFormatContext* format, AVIOContext** /*io*/, const char* /*url*/, int /*flags*/,
                              AVDictionary** /*options*/) {
  if (format->opaque != nullptr) static_cast<Container*>(format->opaque)->wanted_another_file_ = true;
  return AVERROR(EPERM);
}

}  // namespace voxmill
