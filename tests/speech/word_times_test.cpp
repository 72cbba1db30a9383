#include "speech/word_times.h"

#include <gtest/gtest.h>

#include <random>

#include "speech/chunker.h"
#include "speech/energy_detector.h"
#include "support/sounds.h"

namespace voxmill {
namespace {

Chunk chunk_of(const test::Sound& sound) {
  Chunk only;
  Chunker chunker([&](Chunk chunk) { only = std::move(chunk); }, std::make_unique<EnergyDetector>(), kRoomyPauses);
  chunker.push(sound.samples);
  chunker.finish();
  return only;
}

std::vector<Word> placed(std::vector<Word> words, const Chunk& chunk) {
  fit_to_sound(words, chunk, false);
  for (Word& word : words) chunk.times.place(word);
  return words;
}

TEST(WordTimes, StartAndEndWithTheirSound) {
  const std::vector<Word> words = placed({{"One", 1.2, 1.5}, {"two.", 1.6, 2.7}, {"Three.", 3.2, 4.2}},
                                         chunk_of(test::Sound(0.001F).pause(1).talk(1).pause(1.5).talk(1).pause(1)));
  EXPECT_NEAR(words[0].start, 0.95, 0.06);
  EXPECT_EQ(words[0].end, words[1].start);
  EXPECT_NEAR(words[1].end, 2.05, 0.1);
  EXPECT_NEAR(words[2].start, 3.45, 0.06);
  EXPECT_NEAR(words[2].end, 4.55, 0.1);
}

TEST(WordTimes, KeepALateWordWithItsSentenceAcrossAShortenedPause) {
  const std::vector<Word> words =
      placed({{"help", 0.5, 1.2}, {"you", 1.2, 1.5}, {"today?", 1.7, 2.1}, {"What", 2.2, 3}},
             chunk_of(test::Sound(0.001F).pause(1).talk(1).pause(7).talk(1).pause(1)));
  EXPECT_NEAR(words[2].end, 2.05, 0.1);
  EXPECT_NEAR(words[3].start, 8.95, 0.06);
}

TEST(WordTimes, CoverAllTheGroupsOfAFigure) {
  const Chunk chunk = chunk_of(test::Sound(0.001F).pause(1).talk(1).pause(0.5).talk(1).pause(1));
  EXPECT_NEAR(placed({{"555-0142.", 1, 3.6}}, chunk)[0].end, 3.55, 0.1);
}

TEST(WordTimes, StayInOrderAndInsideTheChunkWhateverTheModelSaid) {
  const test::Sound sound = test::Sound(0.001F).pause(0.3).talk(1).pause(3).talk(0.3).pause(0.4).talk(2);
  const Chunk chunk = chunk_of(sound);
  std::minstd_rand random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<Word> words;
    for (double time = 0.08 * static_cast<double>(random() % 20); time < 4;) {
      const double end = time + 0.08 * static_cast<double>(random() % 6);
      words.push_back({random() % 4 == 0 ? "a." : "a", time, end});
      time = end + 0.08 * static_cast<double>(random() % 3);
    }
    double time = 0;
    for (const Word& word : placed(words, chunk)) {
      ASSERT_TRUE(time <= word.start && word.start <= word.end && word.end <= 7) << round;
      time = word.end;
    }
  }
}

}  // namespace
}  // namespace voxmill
