#include <gmock/gmock.h>

#include "audio/file_parts.h"
#include "audio/recordings.h"
#include "speech/chunker.h"
#include "speech/split_reading.h"
#include "support/sounds.h"

namespace voxmill {
namespace {

// Nine minutes, which is several parts.
class LongRecording : public testing::Test {
 protected:
  LongRecording() {
    test::Sound sound(0.002F);
    sound.talk(9).pause(3).tone(2, 440, 480).pause(1).talk(4, 0.01F).babble(4);
    std::vector<std::int16_t> samples(sound.samples.size());
    std::ranges::transform(sound.samples, samples.begin(),
                           [](float sample) { return static_cast<std::int16_t>(sample * 30000); });
    folder_.write("short.wav", test::wav_bytes(samples));
  }

  AudioInput made_with(const std::string& flags, const std::string& name) const {
    return {test::run_ffmpeg(folder_, "-stream_loop 23 -i short.wav " + flags, name)};
  }

  struct Reading {
    std::vector<Chunk> chunks;
    bool was_split = false;
  };

  // As the engine does it.
  static Reading read(const AudioInput& input, int readers) {
    Reading reading;
    const std::unique_ptr<SampleSource> source = open_audio(input);
    Chunker chunker = Chunker::usual([&](Chunk chunk) { reading.chunks.push_back(std::move(chunk)); }, false);
    const auto take = [&](const SoundFrame& frame) { chunker.push_measured(frame); };
    reading.was_split = measure_in_parts(
                            *source, [readers] { return readers; }, take)
                            .has_value();
    std::vector<float> block(4096);
    while (const std::size_t count = reading.was_split ? 0 : source->read(block))
      chunker.push(std::span(block).first(count));
    chunker.finish();
    return reading;
  }

  static void expect_same_chunks(const AudioInput& input, bool is_split) {
    const Reading whole = read(input, 1);
    const Reading split = read(input, 3);
    EXPECT_EQ(split.was_split, is_split);
    ASSERT_FALSE(whole.chunks.empty());
    EXPECT_TRUE(std::ranges::equal(whole.chunks, split.chunks, [](const Chunk& a, const Chunk& b) {
      return a.samples == b.samples && a.speech == b.speech && a.voice == b.voice && a.decibels == b.decibels &&
             a.times.start() == b.times.start() && a.times.end() == b.times.end();
    }));
  }

  test::TempFolder folder_;
};

TEST_F(LongRecording, GivesTheSameChunksInParts) {
  expect_same_chunks(made_with("-ar 8000 -c:a pcm_mulaw", "a.wav"), true);
  expect_same_chunks(made_with("-ar 22050 -compression_level 9", "a.mp3"), true);
}

TEST_F(LongRecording, ThatIsCutShortIsReadAgainFromItsStartAndLosesNothing) {
  const AudioInput input = made_with("", "a.wav");
  std::filesystem::resize_file(*input.path, std::filesystem::file_size(*input.path) - 100'000);
  expect_same_chunks(input, false);
}

TEST_F(LongRecording, HasTheSameEnvelopesInParts) {
  InputFile file = open_bytes(made_with("-ar 11025 -ac 2", "a.wav"));
  const Stretch stretch{file, std::nullopt, {}, 0, INT32_MAX, false, [](double, double) {}};
  FilePartSource whole(stretch);
  std::int64_t reached = 0;
  EXPECT_EQ(survey_in_parts(
                stretch, 550, [] { return 2; }, reached),
            whole.playback().survey(INT32_MAX));
  EXPECT_EQ(reached, whole.playback().position());
}

}  // namespace
}  // namespace voxmill
