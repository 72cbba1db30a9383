// Sound files: their samples, formats, channels, ranges and timelines.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "audio/recordings.h"

namespace voxmill::test {
namespace {

constexpr double kSeconds = 8;  // long enough for an offset to seek
constexpr const char* kPicture = "-f lavfi -i color=size=32x32:rate=10:duration=8";

std::span<const float> from(const std::vector<float>& samples, double seconds) {
  return std::span(samples).subspan(std::min<std::size_t>(std::lround(seconds * kRate), samples.size()));
}

bool is_silent(std::span<const float> samples) {
  return std::ranges::all_of(samples, [](float sample) { return sample == 0; });
}

std::vector<std::int16_t> interleaved(const std::vector<std::int16_t>& left, const std::vector<std::int16_t>& right) {
  std::vector<std::int16_t> samples;
  for (std::size_t i = 0; i < left.size(); ++i) samples.insert(samples.end(), {left[i], right[i]});
  return samples;
}

class Decoding : public testing::Test {
 protected:
  Decoded decode_bytes(const std::string& bytes) const { return decode({folder.write("input", bytes)}); }

  TempFolder folder;
  std::vector<std::int16_t> pcm = tune(kSeconds);
  std::vector<float> original = scaled(pcm);
  std::filesystem::path wav = folder.write("tune.wav", wav_bytes(pcm));
};

TEST_F(Decoding, EverySixteenBitValueIsDividedBy32768) {
  std::vector<std::int16_t> values(65536);
  std::iota(values.begin(), values.end(), std::numeric_limits<std::int16_t>::min());
  EXPECT_EQ(decode_bytes(wav_bytes(values)).samples, scaled(values));
}

TEST_F(Decoding, NoSamplesAndOneSampleAreValid) {
  for (const std::size_t count : {0, 1}) {
    const Decoded decoded = decode_bytes(wav_bytes(std::span(pcm).first(count)));
    EXPECT_EQ(decoded.samples.size(), count);
    EXPECT_EQ(decoded.codes(), "");
  }
}

TEST_F(Decoding, TheSizeOfAReadChangesNothing) {
  const auto file = folder.write("other-rate.wav", wav_bytes(pcm, 1, 44100));
  for (const std::size_t size : {1, 333, 1'000'000}) EXPECT_EQ(decode({file}, size).samples, decode({file}).samples);
}

TEST_F(Decoding, AWavWithAPlaceholderForItsLengthRunsToTheEnd) {
  for (const char* size : {"\0\0\0\0", "\xFF\xFF\xFF\xFF", "\0\xF0\xFF\x7F"}) {
    const Decoded decoded = decode_piped(wav_bytes(pcm).replace(40, 4, size, 4));
    EXPECT_EQ(decoded.samples, original);
    EXPECT_EQ(decoded.codes(), "");
  }
}

TEST_F(Decoding, AChunkAfterTheSamplesIsNotSound) {
  EXPECT_EQ(decode_bytes(wav_bytes(pcm) + std::string("junk\4\0\0\0abcd", 12)).samples, original);
}

TEST_F(Decoding, AWavOverFourGigabytesIsReadToItsEnd) {
  constexpr std::uintmax_t kSilentSeconds = 140'000;
  std::filesystem::resize_file(wav, 44 + kSilentSeconds * kRate * 2);
  std::ofstream(wav, std::ios::binary | std::ios::app) << wav_bytes(pcm).substr(44);
  EXPECT_EQ(decode({wav, kSilentSeconds}).samples, original);
}

TEST_F(Decoding, FloatsThatAreNotFiniteBecomeSilence) {
  std::string bytes = read_file(run_ffmpeg(folder, "-i tune.wav -c pcm_f32le", "float.wav"));
  const std::array odd{std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity()};
  std::memcpy(&bytes[bytes.size() - sizeof odd], odd.data(), sizeof odd);
  std::fill(original.end() - odd.size(), original.end(), 0);
  EXPECT_EQ(decode_bytes(bytes).samples, original);
}

TEST_F(Decoding, TwinChannelsGiveTheSameSamplesAsOne) {
  const Decoded decoded = decode_bytes(wav_bytes(interleaved(pcm, pcm), 2));
  EXPECT_EQ(decoded.samples, original);
  EXPECT_EQ(decoded.codes(), "");
}

TEST_F(Decoding, ChannelsThatCancelGiveTheFirst) {
  std::vector<std::int16_t> inverse = pcm;
  for (std::int16_t& sample : inverse) sample = static_cast<std::int16_t>(-sample);
  const Decoded decoded = decode_bytes(wav_bytes(interleaved(pcm, inverse), 2));
  EXPECT_EQ(decoded.samples, original);
  EXPECT_EQ(decoded.codes(), "");
}

TEST_F(Decoding, ChannelsThatStartToCancelLaterGiveTheFirst) {
  std::vector<std::int16_t> other = pcm;
  for (std::int16_t& sample : std::span(other).subspan(kRate)) sample = static_cast<std::int16_t>(-sample);
  const Decoded decoded = decode_bytes(wav_bytes(interleaved(pcm, other), 2));
  EXPECT_TRUE(std::ranges::equal(from(decoded.samples, 1.1), from(original, 1.1)));
  EXPECT_EQ(decoded.codes(), "");
}

TEST_F(Decoding, ARangeIsExactAndStopsAtTheEnd) {
  const auto middle = from(original, 1.25).first(kRate / 2);
  const Decoded decoded = decode({wav, 1.25, 0.5});
  EXPECT_TRUE(std::ranges::equal(decoded.samples, middle));
  EXPECT_EQ(decoded.start_seconds, 1.25);
  EXPECT_EQ(decode({wav, 7, 100}).seconds(), 1);
  EXPECT_EQ(decode({wav, 7, 100}).codes(), "truncated");
  EXPECT_EQ(decode({wav, 7, 1.1}).codes(), "");
  EXPECT_EQ(decode({wav, kSeconds}).seconds(), 0);
  EXPECT_EQ(decode({wav, 1, 0}).seconds(), 0);
}

TEST_F(Decoding, TheLengthOfARangeIsKnownBeforeReading) {
  EXPECT_EQ(open_audio({wav})->expected_seconds(), kSeconds);
  EXPECT_EQ(open_audio({wav, 1, 2})->expected_seconds(), 2);
  EXPECT_EQ(open_audio({wav, 7, 2})->expected_seconds(), 1);
}

TEST_F(Decoding, OpeningAndSeekingReadLittleOfALongFile) {
  const auto bytes_read = [] {
    std::string label;
    std::uint64_t count = 0;
    std::ifstream("/proc/self/io") >> label >> count;
    return count;
  };
  if (bytes_read() == 0) GTEST_SKIP() << "this kernel does not count reads";
  const auto file = folder.write("long.wav", wav_bytes(tune(120)));
  const std::uint64_t before = bytes_read();
  open_audio({file, 100});
  EXPECT_LT(bytes_read() - before, std::filesystem::file_size(file) / 10);
}

TEST_F(Decoding, AudioThatStartsAfterThePictureKeepsItsTimes) {
  const std::string arguments = fmt::format("{} -itsoffset 4 -i tune.wav -c:v mpeg4 -c:a flac", kPicture);
  const Decoded decoded = decode({run_ffmpeg(folder, arguments, "late.mkv")});
  ASSERT_EQ(decoded.seconds(), 4 + kSeconds);
  EXPECT_TRUE(is_silent(std::span(decoded.samples).first(std::size_t{4} * kRate)));
  EXPECT_TRUE(std::ranges::equal(from(decoded.samples, 4), original));
  EXPECT_EQ(decoded.codes(), "");
}

TEST_F(Decoding, LostPacketsOfABroadcastAreSilenceSoThatLaterTimesHold) {
  constexpr std::size_t kPacket = 188;
  std::string bytes = read_file(run_ffmpeg(folder, "-i tune.wav -c mp2", "whole.ts"));
  const Decoded whole = decode_bytes(bytes);
  const std::size_t quarter = bytes.size() / kPacket / 4 * kPacket;
  const Decoded decoded = decode_bytes(bytes.erase(quarter, quarter));
  EXPECT_NEAR(decoded.seconds(), whole.seconds(), 0.001);
  EXPECT_TRUE(is_silent(from(decoded.samples, 2.5).first(kRate)));
  EXPECT_GT(likeness(from(decoded.samples, 5), from(whole.samples, 5)), 0.99);
  ASSERT_EQ(decoded.codes(), "damaged");
  EXPECT_NEAR(decoded.warnings[0].start.value_or(0), 2, 0.3);
  EXPECT_NEAR(decoded.warnings[0].end.value_or(0), 4, 0.3);
}

TEST_F(Decoding, JoinedFilesAreDecodedInFull) {
  for (const char* name : {"part.opus", "part.ogg", "part.mp3", "part.ts", "part.wav", "part.m4a", "part.aiff",
                           "part.caf", "part.w64", "part.wma", "part.mka", "part.flac"}) {
    const std::string part = read_file(run_ffmpeg(folder, "-i tune.wav", name));
    EXPECT_NEAR(decode_bytes(part + part).seconds(), 2 * kSeconds, 0.3) << name;
  }
  const std::string part = wav_bytes(pcm);
  EXPECT_TRUE(std::ranges::equal(decode({folder.write("three", part + part + part), 17}).samples, from(original, 1)));
}

TEST_F(Decoding, AJoinedFileThatCannotBeOpenedIsNamed) {
  const std::string part = read_file(run_ffmpeg(folder, "-i tune.wav", "part.m4a"));
  const Decoded decoded = decode_bytes(part + part.substr(0, part.size() / 2));
  EXPECT_NEAR(decoded.seconds(), kSeconds, 0.1);
  ASSERT_EQ(decoded.codes(), "unread_audio");
  EXPECT_NE(decoded.warnings[0].message.find(std::to_string(part.size())), std::string::npos);
}

TEST_F(Decoding, ABroadcastIsFollowedToItsNextStreamAndCodec) {
  const std::string first = read_file(run_ffmpeg(folder, "-i tune.wav -c aac", "first.ts"));
  const std::string next = read_file(run_ffmpeg(folder, "-i tune.wav -c mp2 -mpegts_start_pid 300", "next.ts"));
  const Decoded decoded = decode_bytes(first + next);
  EXPECT_NEAR(decoded.seconds(), 2 * kSeconds, 0.3);
  EXPECT_EQ(decoded.codes(), "");
}

TEST_F(Decoding, SamplesAfterALengthThatARecorderLeftAreReadOrNamed) {
  const Decoded wave = decode_bytes(wav_bytes(pcm).replace(40, 4, "\0\x7D\0\0", 4));
  EXPECT_EQ(wave.samples, original);
  EXPECT_EQ(wave.codes(), "");
  const std::string samples = wav_bytes(pcm).substr(44);
  EXPECT_EQ(decode_bytes(read_file(run_ffmpeg(folder, "-i tune.wav", "a.aiff")) + samples).codes(), "unread_audio");
  const std::string notes = std::string("LIST\0\x10\0\0", 8) + "SHERIFF" + std::string(0x1000 - 7, 'x');
  EXPECT_EQ(decode_bytes(wav_bytes(pcm) + notes).codes(), "");
  EXPECT_EQ(decode_bytes(wav_bytes(pcm) + notes).samples, original);
}

enum class Fidelity {
  exact,
  aligned,  // lossy, and on time to the sample
  delayed,  // lossy, and the format does not record the encoder's delay
};

struct Format {
  std::string file;
  std::string options;
  Fidelity fidelity;
};

void PrintTo(const Format& format, std::ostream* out) { *out << format.file; }

std::vector<Format> formats() {
  using enum Fidelity;
  const std::string picture = kPicture;
  return {
      {"s24.wav", "-c pcm_s24le", exact},
      {"float.wav", "-c pcm_f32le", exact},
      {"rf64.wav", "-rf64 always", exact},
      {"a.w64", "", exact},
      {"a.aiff", "", exact},
      {"a.au", "", exact},
      {"a.caf", "", exact},
      {"a.flac", "", exact},
      {"alac.m4a", "-c alac -movflags faststart", exact},
      {"u8.wav", "-c pcm_u8", aligned},
      {"stereo48k.wav", "-ar 48000 -ac 2", aligned},
      {"mulaw.wav", "-ar 8000 -c pcm_mulaw", aligned},
      {"adpcm.wav", "-c adpcm_ima_wav", aligned},
      {"gsm.wav", "-ar 8000 -c libgsm_ms", aligned},
      {"hd.flac", "-ar 44100 -sample_fmt s32", aligned},
      {"a.mp3", "-ar 44100", aligned},
      {"a.ogg", "-ar 22050", aligned},
      {"a.opus", "", aligned},
      {"a.webm", "-ar 48000", aligned},  // at another rate, FFmpeg 5.1 records the wrong delay
      {"a.m4a", "-ar 44100 -movflags faststart", aligned},
      {"video.mp4", picture + " -c:v mpeg4 -movflags faststart", aligned},
      {"art.mp3", picture + " -map 0 -map 1 -vf trim=end_frame=1 -c:v mjpeg", aligned},
      {"a.aac", "", delayed},
      {"a.wma", "-b:a 32k", delayed},
      {"a.ts", "", delayed},
  };
}

class EachFormat : public Decoding, public testing::WithParamInterface<Format> {
 protected:
  void expect_the_tune(const Decoded& whole) const {
    EXPECT_EQ(whole.codes(), "");
    if (GetParam().fidelity == Fidelity::exact) {
      EXPECT_EQ(whole.samples, original);
      return;
    }
    EXPECT_NEAR(whole.seconds(), kSeconds, 0.1);
    const int reach = GetParam().fidelity == Fidelity::aligned ? 0 : kRate / 10;
    const auto excerpt = from(original, 4).first(kRate / 4);
    double best = 0;
    for (int delay = -reach; delay <= reach; ++delay) {
      best = std::max(best, likeness(excerpt, from(whole.samples, 4 + static_cast<double>(delay) / kRate)));
    }
    EXPECT_GT(best, 0.95);
  }

  static void expect_a_range_of(const Decoded& whole, const std::filesystem::path& file) {
    constexpr double kOffset = 6.3;
    const Decoded range = decode({file, kOffset, 1});
    EXPECT_EQ(range.start_seconds, kOffset);
    EXPECT_EQ(range.seconds(), 1);
    EXPECT_GT(likeness(range.samples, from(whole.samples, kOffset - whole.start_seconds)), 0.999);
    EXPECT_EQ(range.codes(), "");
  }
};

// One test, because encoding takes longer than all the checks.
TEST_P(EachFormat, DecodesWholeFromAPipeInRangesAndCutShort) {
  const std::string bytes = read_file(run_ffmpeg(folder, "-i tune.wav " + GetParam().options, GetParam().file));
  const auto misnamed = folder.write(GetParam().file.ends_with(".wav") ? "misnamed.mp3" : "misnamed.wav", bytes);
  const Decoded whole = decode({misnamed});
  expect_the_tune(whole);
  expect_a_range_of(whole, misnamed);
  EXPECT_EQ(decode_piped(bytes).samples, whole.samples);

  const Decoded cut = decode_bytes(bytes.substr(0, bytes.size() * 3 / 5 + 1));
  EXPECT_NEAR(cut.seconds(), kSeconds * 3 / 5, 2);  // an Ogg page is lost whole
  EXPECT_GT(likeness(std::span(cut.samples).first(cut.samples.size() * 9 / 10), whole.samples), 0.9999);
  ASSERT_EQ(cut.codes(), "truncated");
  EXPECT_NEAR(cut.warnings[0].start.value_or(0), cut.seconds(), 0.01);
}

INSTANTIATE_TEST_SUITE_P(, EachFormat, testing::ValuesIn(formats()), [](const auto& test) {
  std::string name = test.param.file;
  std::ranges::replace(name, '.', '_');
  return name;
});

TEST_F(Decoding, AnM4aWithItsIndexLastIsReadFromAPipe) {
  const std::string bytes = read_file(run_ffmpeg(folder, "-i tune.wav -c alac -ac 2 -sample_fmt s32p", "a.m4a"));
  ASSERT_GT(bytes.rfind("moov"), 1U << 17);  // past any buffer
  const Decoded decoded = decode_piped(bytes);
  EXPECT_EQ(decoded.seconds(), kSeconds);
  EXPECT_GT(likeness(decoded.samples, original), 0.999);
}

TEST_F(Decoding, AVideoThatLacksOnlyItsLastMomentEndsEarly) {
  const std::string arguments = fmt::format("-i tune.wav {} -c:v mpeg4 -movflags faststart", kPicture);
  const std::string bytes = read_file(run_ffmpeg(folder, arguments, "video.mp4"));
  for (std::size_t lost = 1000; lost < 3000; lost += 97) {
    EXPECT_EQ(decode_bytes(bytes.substr(0, bytes.size() - lost)).codes(), "truncated") << lost;
  }
}

TEST_F(Decoding, ACutBetweenPacketsIsSeen) {
  for (const char* name : {"a.ogg", "a.opus", "a.flv", "a.avi", "a.caf"}) {
    SCOPED_TRACE(name);
    const std::string bytes =
        read_file(run_ffmpeg(folder, std::string_view(name) == "a.flv" ? "-i tune.wav -c aac" : "-i tune.wav", name));
    EXPECT_EQ(decode_bytes(bytes).codes(), "");
    const std::size_t middle = bytes.size() / 16 * 8;
    for (const std::size_t kept :
         {middle, middle + 100, middle + 200, std::min(bytes.find("OggS", middle), middle * 3 / 2)}) {
      EXPECT_EQ(decode_bytes(bytes.substr(0, kept)).codes(), "truncated") << kept;
    }
  }
}

TEST_F(Decoding, WhatFfmpegWroteToAPipeIsWhole) {
  for (const std::string format : {"wav", "caf", "au", "flac", "matroska -c flac"}) {
    const Decoded decoded = decode_piped(read_file(run_ffmpeg(folder, "-i tune.wav -f " + format + " - >", "piped")));
    EXPECT_EQ(decoded.samples, original) << format;
    EXPECT_EQ(decoded.codes(), "") << format;
  }
  for (const std::string format : {"ogg", "avi", "flv -c aac"}) {
    const Decoded decoded = decode_piped(read_file(run_ffmpeg(folder, "-i tune.wav -f " + format + " - >", "piped")));
    EXPECT_NEAR(decoded.seconds(), kSeconds, 0.2) << format;
    EXPECT_EQ(decoded.codes(), "") << format;
  }
}

}  // namespace
}  // namespace voxmill::test
