#include "runtime/hearing.h"

#include <gmock/gmock.h>

#include "runtime/sound_frame.h"
#include "support/sounds.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// Nine seconds of a voice, from 100 s into a recording.
Hearing hearing_of(const test::Sound& sound) {
  Chunk chunk{.samples = sound.samples, .speech = std::vector<bool>(sound.samples.size() / SoundFrame::kSamples, true)};
  chunk.times.append(100, 109);
  return {std::move(chunk), {}, false};
}

Recognized saying(std::vector<Word> words) { return {.words = std::move(words)}; }

class SkippedSpeech : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(hearing_.take(saying({{"one", 0, 3, 1}, {"three", 6, 9, 1}}))); }

  test::Sound sound_ = test::Sound(0.001F).talk(9);
  Hearing hearing_ = hearing_of(sound_);
};

TEST_F(SkippedSpeech, IsHeardAgainAndOnlyTheNewWordsAreAdded) {
  const double heard = static_cast<double>(hearing_.samples().size()) / 16000;
  EXPECT_NEAR(heard, 6, 0.1);
  EXPECT_FALSE(hearing_.take(saying({{"one", 0, 1.5, 1}, {"two", 1.5, 4.5, 0.9F}, {"three", 4.5, 6, 1}})));
  const ChunkText text = std::move(hearing_).finish();
  EXPECT_EQ(text_of(text.words), "one two three");
  EXPECT_NEAR(text.words[1].start, 103, 0.1);
  EXPECT_TRUE(text.warnings.empty());
}

TEST_F(SkippedSpeech, IsFlaggedWithItsTimesIfNoTryIsSureOfAWord) {
  ASSERT_TRUE(hearing_.take(saying({})));
  ASSERT_FALSE(hearing_.take(saying({{"guess", 0, 3, 0.2F}})));
  const ChunkText text = std::move(hearing_).finish();
  EXPECT_EQ(text_of(text.words), "one three");
  ASSERT_EQ(text.warnings.size(), 1U);
  EXPECT_EQ(text.warnings[0].code, "missed_speech");
  EXPECT_NEAR(text.warnings[0].start.value_or(0), 103.25, 0.15);
  EXPECT_NEAR(text.warnings[0].end.value_or(0), 105.75, 0.15);
}

TEST(Hearing, TakesNoiseBetweenWordsForNoVoice) {
  Hearing hearing = hearing_of(test::Sound(0.05F).talk(3).pause(3).talk(3));
  EXPECT_FALSE(hearing.take(saying({{"one", 0, 3, 1}, {"two", 6, 9, 1}})));
  EXPECT_TRUE(std::move(hearing).finish().warnings.empty());
}

}  // namespace
}  // namespace voxmill
