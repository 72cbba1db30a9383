// What is refused, and what damage may not do.

#include <arpa/inet.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/socket.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "audio/recordings.h"
#include "base/file_descriptor.h"
#include "support/errors.h"

namespace voxmill::test {
namespace {

bool has_news(const FileDescriptor& file) {
  pollfd readable{.fd = file.get(), .events = POLLIN};
  return ::poll(&readable, 1, 0) > 0;
}

// Notices whether anything opens a file or connects to a local port.
class Tripwire {
 public:
  explicit Tripwire(const std::filesystem::path& file) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (::inotify_add_watch(watch_.get(), file.c_str(), IN_OPEN) < 0 || ::bind(socket_.get(), generic, size) != 0 ||
        ::listen(socket_.get(), 8) != 0 || ::getsockname(socket_.get(), generic, &size) != 0) {
      throw std::runtime_error("cannot watch a file and a port");
    }
    port_ = ntohs(address.sin_port);
  }

  std::string url() const { return fmt::format("http://127.0.0.1:{}/a.ts", port_); }
  bool is_tripped() const { return has_news(watch_) || has_news(socket_); }

 private:
  FileDescriptor watch_{::inotify_init1(IN_CLOEXEC)};
  FileDescriptor socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  int port_ = 0;
};

std::string random_bytes(std::mt19937& random, std::size_t count) {
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

class BadInput : public testing::Test {
 protected:
  auto decoding(const std::string& bytes, const std::string& name = "input.wav") const {
    return [file = folder.write(name, bytes)] { decode({file}); };
  }

  TempFolder folder;
  std::filesystem::path wav = folder.write("tune.wav", wav_bytes(tune(2)));
};

TEST_F(BadInput, APathThatIsNoFileIsRefused) {
  EXPECT_THAT([&] { decode({folder / "missing.wav"}); }, FailsWith(ErrorCode::not_found, "No such file"));
  EXPECT_THAT([&] { decode({folder.path()}); }, FailsWith(ErrorCode::unreadable, "directory"));
}

TEST_F(BadInput, NoBytesAreRefused) {
  EXPECT_THAT(decoding(""), FailsWith(ErrorCode::empty_file, "empty"));
  EXPECT_THAT([] { decode_piped(""); }, FailsWith(ErrorCode::empty_file, "empty"));
}

TEST_F(BadInput, TextAndNoiseAreNotAudioUnderAnyName) {
  std::mt19937 random(1);
  for (const char* name : {"a.wav", "a.mp3", "a.gsm", "a.ul"}) {
    EXPECT_THAT(decoding("<html>Not Found</html>\n", name), FailsWith(ErrorCode::not_audio, "not audio"));
    EXPECT_THAT(decoding(random_bytes(random, 50'000), name), FailsWith(ErrorCode::not_audio, "not audio"));
    EXPECT_THAT(decoding(std::string(50'000, '\0'), name), FailsWith(ErrorCode::not_audio, "not audio"));
  }
}

TEST_F(BadInput, VideoWithoutSoundIsRefused) {
  const auto file = run_ffmpeg(folder, "-f lavfi -i color=size=32x32:duration=1 -c mpeg4", "mute.mp4");
  EXPECT_THAT([&] { decode({file}); }, FailsWith(ErrorCode::not_audio, "no audio track"));
}

TEST_F(BadInput, AnM4aThatLostItsIndexIsCalledUnfinished) {
  const std::string bytes = read_file(run_ffmpeg(folder, "-i tune.wav", "a.m4a"));
  EXPECT_THAT(decoding(bytes.substr(0, bytes.size() / 2)), FailsWith(ErrorCode::not_audio, "unfinished"));
}

TEST_F(BadInput, ASampleRateOutsideTheLimitsIsRefused) {
  for (const int rate : {999, 3'072'001}) {
    EXPECT_THAT(decoding(wav_bytes(tune(1), 1, rate)), FailsWith(ErrorCode::limit_exceeded, "sample rate"));
  }
}

TEST_F(BadInput, ARangeOutsideTheFileIsRefused) {
  for (const double offset : {2.001, 60.0, 1e300}) {
    EXPECT_THAT([&] { decode({wav, offset}); }, FailsWith(ErrorCode::bad_manifest_row, "end of the audio, at 2.000 s"));
  }
  EXPECT_THAT([&] { decode({wav, -1}); }, FailsWith(ErrorCode::usage, "offset"));
  EXPECT_THAT([&] { decode({wav, 0, std::nan("")}); }, FailsWith(ErrorCode::usage, "duration"));
}

TEST_F(BadInput, APlaylistOpensNoFileAndNoConnection) {
  const Tripwire tripwire(wav);
  for (const std::string& target : {wav.native(), std::string("tune.wav"), tripwire.url()}) {
    const std::string hls = fmt::format("#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n", target);
    const std::string dash = fmt::format(
        R"(<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>)"
        R"(<AdaptationSet mimeType="audio/mp4"><Representation id="0"><BaseURL>{}</BaseURL></Representation>)"
        R"(</AdaptationSet></Period></MPD>)",
        target);
    for (const std::string& playlist : {hls, "\xEF\xBB\xBF" + hls, dash, "[playlist]\nFile1=" + target,
                                        fmt::format("ffconcat version 1.0\nfile '{}'\n", target)}) {
      EXPECT_THAT(decoding(playlist), FailsWith(ErrorCode::playlist, "playlist")) << playlist;
      EXPECT_THAT([&] { decode_piped(playlist); }, FailsWith(ErrorCode::playlist, "playlist")) << playlist;
    }
    EXPECT_THAT(decoding(target + "\n", "bare.m3u"), FailsWith(ErrorCode::not_audio, "not audio"));
  }
  EXPECT_FALSE(tripwire.is_tripped());
  decode({wav});
  EXPECT_TRUE(tripwire.is_tripped());
}

TEST_F(BadInput, APathIsNeverTakenForAUrl) {
  const Tripwire tripwire(wav);
  for (const std::string& path : {tripwire.url(), "concat:" + wav.native(), "file:" + wav.native()}) {
    EXPECT_THAT([&] { decode({path}); }, FailsWith(ErrorCode::not_found, "No such file"));
  }
  EXPECT_FALSE(tripwire.is_tripped());
}

TEST_F(BadInput, ASubtitleIndexDoesNotOpenItsCompanion) {
  const Tripwire tripwire(folder.write("film.sub", "subtitles"));
  EXPECT_THROW(decoding("# VobSub index file, v7\nid: en, index: 0\n", "film.idx")(), Error);
  EXPECT_FALSE(tripwire.is_tripped());
}

TEST_F(BadInput, DamageInTheMiddleLosesOnlyItsOwnPart) {
  const std::vector<std::int16_t> pcm = tune(8);
  folder.write("long.wav", wav_bytes(pcm));
  std::string bytes = read_file(run_ffmpeg(folder, "-i long.wav", "a.flac"));
  bytes.replace(bytes.size() / 2, bytes.size() / 10, bytes.size() / 10, '\0');
  const Decoded decoded = decode({folder.write("damaged.flac", bytes)});
  ASSERT_EQ(decoded.samples.size(), pcm.size());
  EXPECT_TRUE(std::ranges::equal(std::span(decoded.samples).last(kRate), scaled(std::span(pcm).last(kRate))));
  EXPECT_EQ(decoded.codes(), "damaged");
}

TEST_F(BadInput, RandomDamageGivesFiniteSamplesOrANamedError) {
  std::mt19937 random(1);
  for (const char* name : {"a.wav", "a.flac", "a.mp3", "a.m4a", "a.ogg", "a.webm", "a.ts"}) {
    const std::string whole = read_file(run_ffmpeg(folder, "-i tune.wav -t 1", name));
    for (int round = 0; round < 30; ++round) {
      SCOPED_TRACE(fmt::format("{}, round {}", name, round));
      std::string bytes = whole;
      const std::size_t reach = round % 2 == 0 ? 200 : bytes.size();  // headers matter most
      for (int i = 0; i < 3; ++i) bytes[random() % reach] = static_cast<char>(random());
      if (round % 3 == 0) bytes.resize(1 + random() % bytes.size());
      try {
        const Decoded decoded = decode({folder.write("damaged", bytes), 0, 10});
        EXPECT_TRUE(std::ranges::all_of(decoded.samples, [](float sample) { return std::isfinite(sample); }));
      } catch (const Error& error) {
        EXPECT_THAT(error.code(), testing::AnyOf(ErrorCode::not_audio, ErrorCode::limit_exceeded)) << error.what();
      }
    }
  }
}

}  // namespace
}  // namespace voxmill::test
