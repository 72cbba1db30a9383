#include "speech/chunker.h"

#include <gmock/gmock.h>

#include "models/speech_model.h"
#include "speech/energy_detector.h"
#include "support/sounds.h"

namespace voxmill {
namespace {

using test::Sound;

constexpr double kRate = 16000;

std::vector<Chunk> chunks_of(std::span<const float> samples, std::size_t read_size = 16384) {
  std::vector<Chunk> chunks;
  Chunker chunker([&](Chunk chunk) { chunks.push_back(std::move(chunk)); }, std::make_unique<EnergyDetector>(),
                  kRoomyPauses);
  for (std::size_t at = 0; at < samples.size(); at += read_size) {
    chunker.push(samples.subspan(at, std::min(read_size, samples.size() - at)));
  }
  chunker.finish();
  return chunks;
}

std::size_t place_in_recording(const Chunk& chunk, std::size_t sample) {
  Word word;
  word.start = word.end = (static_cast<double>(sample) + 0.5) / kRate;
  chunk.times.place(word);
  return static_cast<std::size_t>(word.start * kRate);
}

double seconds_of(const Chunk& chunk) { return static_cast<double>(chunk.samples.size()) / kRate; }

TEST(Chunker, LeavesThirtySecondsWithShortPausesUntouched) {
  const Sound sound = Sound(0.001F).pause(1.5).talk(10).pause(1.75).talk(15).pause(1.75);
  const std::vector<Chunk> chunks = chunks_of(sound.samples);
  ASSERT_EQ(chunks.size(), 1U);
  EXPECT_TRUE(chunks[0].samples == sound.samples);
}

TEST(Chunker, ShortensLongPausesOverAnyNoiseFloor) {
  for (const float hiss : {0.0F, 0.001F, 0.03F}) {
    const std::vector<Chunk> chunks = chunks_of(Sound(hiss).talk(2).pause(40).talk(2).pause(5).talk(2).samples);
    ASSERT_EQ(chunks.size(), 1U);
    EXPECT_NEAR(seconds_of(chunks[0]), 7, 0.5) << hiss;
  }
}

TEST(Chunker, GivesNothingForSilenceOrHiss) {
  EXPECT_TRUE(chunks_of({}).empty());
  EXPECT_TRUE(chunks_of(Sound().pause(1).samples).empty());
  EXPECT_TRUE(chunks_of(Sound(0.01F).pause(40).samples).empty());
}

TEST(Chunker, KeepsSpeechThatIsFaintOrUnderNoise) {
  for (const Sound& sound : {Sound().talk(20, 0.0002F), Sound(0.1F).talk(20, 0.05F)}) {
    const std::vector<Chunk> chunks = chunks_of(sound.samples);
    ASSERT_EQ(chunks.size(), 1U);
    EXPECT_EQ(seconds_of(chunks[0]), 20);
  }
}

TEST(Chunker, CutsInAPause) {
  const std::vector<Chunk> chunks = chunks_of(Sound(0.001F).talk(22).pause(0.5).talk(20).samples);
  ASSERT_EQ(chunks.size(), 2U);
  EXPECT_NEAR(seconds_of(chunks[0]), 22.25, 0.25);
  EXPECT_FALSE(chunks[0].overlaps_next);
}

TEST(Chunker, SkipsTonesAndClicksButNotTheSpeechBetweenThem) {
  // Ringing in America and in Europe, the busy signal, a key, and a beep.
  for (const auto& [low, high] : {std::pair(440, 480), {425, 425}, {480, 620}, {697, 1477}, {1400, 1400}}) {
    Sound sound = Sound(0.001F).talk(2);
    for (int ring = 0; ring < 8; ++ring) sound.pause(0.5).tone(1.5, low, high).pause(0.7).click();
    const std::vector<Chunk> chunks = chunks_of(sound.pause(0.5).talk(2).samples);
    ASSERT_EQ(chunks.size(), 1U);
    EXPECT_NEAR(seconds_of(chunks[0]), 4.5, 0.2) << low;
  }
}

TEST(Chunker, KeepsAFaintVoiceUnderAHumAndNotTheHumAlone) {
  for (const double hertz : {120, 425, 1000}) {
    Sound sound = Sound(0.0001F).pause(10).talk(6, 0.01F).pause(10);
    std::ranges::transform(sound.samples, Sound().tone(26, hertz, hertz).samples, sound.samples.begin(), std::plus());
    const std::vector<Chunk> chunks = chunks_of(sound.samples);
    ASSERT_EQ(chunks.size(), 1U) << hertz;
    EXPECT_NEAR(seconds_of(chunks[0]), 7, 0.3) << hertz;
  }
}

TEST(Chunker, OverlapsWhereThereIsNoPause) {
  const Sound sound = Sound(0.001F).talk(10).babble(25).talk(10);
  const std::vector<Chunk> chunks = chunks_of(sound.samples);
  ASSERT_EQ(chunks.size(), 2U);
  const double cut = chunks[1].overlapped_cut.value_or(0);
  EXPECT_TRUE(chunks[0].overlaps_next);
  EXPECT_NEAR(chunks[0].times.end(), cut + kOverlapSeconds, 1e-6);
  EXPECT_NEAR(chunks[1].times.start(), cut - kOverlapSeconds, 1e-6);
  EXPECT_LE(seconds_of(chunks[0]), 30);
}

TEST(Chunker, KeepsAllSpeechInOrderWhateverTheReadSize) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    std::minstd_rand random(seed);
    Sound sound(0, seed);
    // The quiet speaker is 50 dB below the loud one.
    for (int turn = 0; turn < 6; ++turn) {
      sound.talk(static_cast<double>(random() % 200) / 9, turn % 2 == 0 ? 0.9F : 0.003F);
      sound.pause(static_cast<double>(random() % 50) / 9);
    }
    const std::vector<Chunk> chunks = chunks_of(sound.samples);
    const std::vector<Chunk> again = chunks_of(sound.samples, 1 + random() % 999);
    ASSERT_EQ(chunks.size(), again.size());
    std::vector<float> rebuilt;
    for (std::size_t index = 0; index < chunks.size(); ++index) {
      const Chunk& chunk = chunks[index];
      EXPECT_TRUE(chunk.samples == again[index].samples);
      EXPECT_LE(std::ssize(chunk.samples), kMaxChunkSamples);
      for (std::size_t at = 0; at < chunk.samples.size(); at += SoundFrame::kSamples) {
        const std::size_t place = place_in_recording(chunk, at);
        ASSERT_TRUE(place >= rebuilt.size() || (at == 0 && chunk.overlapped_cut));
        rebuilt.resize(place);
        const auto rest = std::span(chunk.samples).subspan(at);
        const auto frame = rest.first(std::min<std::size_t>(SoundFrame::kSamples, rest.size()));
        rebuilt.insert(rebuilt.end(), frame.begin(), frame.end());
      }
    }
    rebuilt.resize(sound.samples.size());
    EXPECT_EQ(std::ranges::mismatch(rebuilt, sound.samples).in1 - rebuilt.begin(), std::ssize(rebuilt)) << seed;
  }
}

TEST(TimeMap, AWordSpansNoRemovedPause) {
  TimeMap times;
  times.append(10, 12);
  times.append(50, 53);
  Word before{.start = 1.5, .end = 2.25};
  Word after{.start = 1.75, .end = 3};
  times.place(before);
  times.place(after);
  EXPECT_EQ(before, (Word{.start = 11.5, .end = 12}));
  EXPECT_EQ(after, (Word{.start = 50, .end = 51}));
}

}  // namespace
}  // namespace voxmill
