#include "audio/tracks.h"

#include <string_view>
#include <utility>

namespace voxmill {
namespace {

// A broadcast may list tracks that it does not carry.
bool is_carried(const AVStream* stream) { return stream->codecpar->sample_rate > 0; }

std::string_view language_of(const AVStream* stream) {
  const AVDictionaryEntry* tag = av_dict_get(stream->metadata, "language", nullptr, 0);
  return tag == nullptr || std::string_view(tag->value) == "und" ? "" : tag->value;
}

const char* why_unheard(const AVStream* track, const AVStream* main) {
  constexpr int kOtherVersions = AV_DISPOSITION_DUB | AV_DISPOSITION_COMMENT | AV_DISPOSITION_KARAOKE |
                                 AV_DISPOSITION_HEARING_IMPAIRED | AV_DISPOSITION_VISUAL_IMPAIRED |
                                 AV_DISPOSITION_DESCRIPTIONS;
  if (track == main) return "";
  if (avcodec_find_decoder(track->codecpar->codec_id) == nullptr) return "is in a codec that FFmpeg cannot decode";
  if (!language_of(track).empty() && !language_of(main).empty() && language_of(track) != language_of(main)) {
    return "is marked as another language";
  }
  return (track->disposition & kOtherVersions) != 0 ? "is marked as a commentary or another version" : "";
}

}  // namespace

bool is_audio(const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; }

AVStream* audio_track(std::span<AVStream*> streams, int number) {
  const auto rank = [](const AVStream* stream) {
    return std::pair(is_carried(stream), (stream->disposition & AV_DISPOSITION_DEFAULT) != 0);
  };
  AVStream* best = nullptr;
  int count = 0;
  for (AVStream* stream : streams) {
    if (!is_audio(stream)) continue;
    if (++count == number) return stream;
    if (number == 0 && (best == nullptr || rank(stream) > rank(best))) best = stream;
  }
  return best;
}

std::vector<AudioTrack> tracks_in(std::span<AVStream*> streams) {
  const AVStream* main = audio_track(streams, 0);
  std::vector<AudioTrack> tracks;
  int count = 0;
  for (const AVStream* stream : streams) {
    if (!is_audio(stream)) continue;
    ++count;
    if (stream == main || is_carried(stream)) tracks.push_back({count, why_unheard(stream, main)});
  }
  return tracks;
}

}  // namespace voxmill
