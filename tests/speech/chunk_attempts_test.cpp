#include "speech/chunk_attempts.h"

#include <gmock/gmock.h>

#include "speech/sound_frame.h"
#include "support/sounds.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// Nine seconds of a voice, from 100 s into a recording.
ChunkAttempts hearing_of(const test::Sound& sound) {
  Chunk chunk{.samples = sound.samples, .speech = std::vector<bool>(sound.samples.size() / SoundFrame::kSamples, true)};
  chunk.voice = chunk.speech;
  chunk.decibels.resize(chunk.speech.size());
  chunk.ends_recording = true;
  chunk.times.append(100, 109);
  return {std::move(chunk), {}, {}};
}

Recognized saying(std::vector<Word> words) { return {.words = std::move(words)}; }

class SkippedSpeech : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(hearing_.take(saying({{"one", 0, 3, 1}, {"three", 6, 9, 1}}))); }

  test::Sound sound_ = test::Sound(0.001F).talk(9);
  ChunkAttempts hearing_ = hearing_of(sound_);
};

TEST_F(SkippedSpeech, IsHeardAgainAndOnlyTheNewWordsAreAdded) {
  const double heard = static_cast<double>(hearing_.samples().size()) / 16000;
  EXPECT_NEAR(heard, 5.4, 0.1);
  EXPECT_FALSE(hearing_.take(saying({{"one", 0, 1.2, 1}, {"two", 1.2, 4.2, 0.9F}, {"three", 4.2, 5.4, 1}})));
  const ChunkText text = std::move(hearing_).finish();
  EXPECT_EQ(text_of(text.words), "one two three");
  EXPECT_NEAR(text.words[1].start, 103, 0.1);
  EXPECT_TRUE(text.warnings.empty());
}

TEST(ChunkAttempts, WhatAFitIsUnsureOfIsHeardWholeByThePublishedEncoder) {
  for (const auto& [confidence, text] : {std::pair(0.9F, "fitted"), {0.7F, "published"}}) {
    ChunkAttempts attempts = hearing_of(test::Sound(0.001F).talk(9));
    EXPECT_FALSE(attempts.options().skips_fit);
    const std::size_t whole = attempts.samples().size();
    const std::vector<Word> words(9, {"fitted", 0, 9, confidence});
    if (attempts.take({.words = words, .encoder = EncoderUsed::fitted})) {
      EXPECT_TRUE(attempts.options().skips_fit);
      EXPECT_EQ(attempts.samples().size(), whole);
      EXPECT_FALSE(attempts.take({.words = {{"published", 0, 9, 0.7F}}, .encoder = EncoderUsed::published}));
    }
    const ChunkText finished = std::move(attempts).finish();
    EXPECT_EQ(finished.words.at(0).text, text);
    EXPECT_EQ(finished.effort.unfitted_chunks, confidence < 0.8 ? 1 : 0);
  }
}

TEST(ChunkAttempts, TheRestOfADrawnOutVowelIsNoWordButADigitIs) {
  for (const auto& [before, text] : {std::pair("ho", "ho ye"), {"two", "two oh ye"}}) {
    ChunkAttempts attempts = hearing_of(test::Sound(0.001F).talk(9));
    ASSERT_TRUE(attempts.take(saying({{before, 0, 3, 1}, {"ye", 6, 9, 1}})));
    while (attempts.take(saying({{"oh", 1.5, 4.5, 0.95F}}))) {
    }
    EXPECT_EQ(text_of(std::move(attempts).finish().words), text);
  }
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

ChunkText finished(std::vector<Word> words) {
  ChunkAttempts hearing = hearing_of(test::Sound(0.001F).talk(9));
  EXPECT_FALSE(hearing.take(saying(std::move(words))));
  return std::move(hearing).finish();
}

TEST(ChunkAttempts, DropsAnInventedEndingButNotALastRareWord) {
  const ChunkText cut =
      finished({{"We", 0, 3, 1}, {"all", 3, 6, 1}, {"want", 6, 8.5, 1}, {"to", 8.5, 8.7, 0.2F}, {"go.", 8.7, 9, 0.6F}});
  EXPECT_EQ(text_of(cut.words), "We all want");
  EXPECT_THAT(cut.warnings, testing::ElementsAre(testing::Field(&Warning::code, "cut_off")));
  EXPECT_EQ(text_of(finished({{"Call", 0, 8.5, 1}, {"Okafor.", 8.5, 9, 0.1F}}).words), "Call Okafor.");
}

TEST(ChunkAttempts, TakesTheSoundOfAFigureForNoSkippedSpeech) {
  EXPECT_TRUE(finished({{"It's", 0, 3, 1}, {"$134.", 3, 3.5, 1}, {"Thanks.", 5, 9, 1}}).warnings.empty());
}

TEST(ChunkAttempts, AnUnsureWordInANumberGoesOnlyIfASecondHearingLacksJustThat) {
  const std::vector<Word> first{{"four", 0, 4, 1}, {"hundred", 4, 5, 0.5F}, {"seven", 5, 9, 1}};
  const std::vector<std::pair<std::vector<Word>, std::string>> cases{
      {{{"Four,", 0, 5, 1}, {"seven", 5, 8.9, 1}}, "four seven"},
      {{{"four", 0, 4, 1}, {"oh", 4, 5, 1}, {"seven", 5, 8.9, 1}}, "four hundred seven"},
      {{{"for", 0, 5, 1}, {"seven", 5, 8.9, 1}}, "four hundred seven"},
      {{{"47", 0, 8.9, 1}}, "four hundred seven"},
      {{}, "four hundred seven"}};
  for (const auto& [again, text] : cases) {
    ChunkAttempts attempts = hearing_of(test::Sound(0.001F).talk(9));
    ASSERT_TRUE(attempts.take(saying(first)));
    EXPECT_FALSE(attempts.take(saying(again)));
    EXPECT_EQ(text_of(std::move(attempts).finish().words), text);
  }
  for (const auto& [third, text] : {cases[0], {first, "four hundred seven"}}) {
    ChunkAttempts attempts = hearing_of(test::Sound(0.001F).talk(9));
    ASSERT_TRUE(attempts.take(saying(first)) && attempts.take(saying(first)));
    EXPECT_FALSE(attempts.take(saying(third)));
    EXPECT_EQ(text_of(std::move(attempts).finish().words), text);
  }
  EXPECT_EQ(finished({{"four", 0, 4, 1}, {"hundred", 4, 5, 0.7F}, {"seven", 5, 9, 1}}).words.size(), 3U);
  EXPECT_EQ(finished({{"four", 0, 4, 1}, {"four", 4, 5, 0.5F}, {"seven", 5, 9, 1}}).words.size(), 3U);
}

TEST(ChunkAttempts, NamesAModelForWordsThatAreAllUnsure) {
  const ChunkText text =
      finished({{"Chong", 0, 2, 0.3F}, {"we", 2, 4, 0.6F}, {"di", 4, 6, 0.4F}, {"feng", 6, 9, 0.5F}});
  ASSERT_THAT(text.warnings, testing::ElementsAre(testing::Field(&Warning::code, "unknown_language")));
  EXPECT_THAT(text.warnings[0].message, testing::HasSubstr("-m openai/whisper"));
}

// Three turns that lay far apart. The second lasts 0.4 s.
ChunkAttempts three_turns() {
  Chunk chunk{.samples = std::vector<float>(std::size_t{220} * SoundFrame::kSamples),
              .speech = std::vector<bool>(220, true)};
  chunk.voice = chunk.speech;
  chunk.decibels.resize(chunk.speech.size());
  chunk.times.append(0, 2);
  chunk.times.append(10, 10.4);
  chunk.times.append(20, 22);
  for (const int join : {100, 120}) std::fill_n(chunk.speech.begin() + join - 2, 5, false);
  return {std::move(chunk), {}, {}};
}

TEST(ChunkAttempts, HearsAShortAnswerAloneThoughItsNeighboursTimesCoverIt) {
  ChunkAttempts attempts = three_turns();
  ASSERT_TRUE(attempts.take(saying({{"Ready?", 0, 2.2, 1}, {"Good.", 2.35, 4.4, 1}})));
  EXPECT_NEAR(static_cast<double>(attempts.samples().size()), 6400, 2);
  ASSERT_FALSE(attempts.take(saying({{"Yes.", 0.05, 0.35, 1}})));
  const ChunkText text = std::move(attempts).finish();
  ASSERT_EQ(text_of(text.words), "Ready? Yes. Good.");
  EXPECT_NEAR(text.words[1].start, 10, 0.1);
}

TEST(ChunkAttempts, NamesAShortAnswerThatGivesNoWordsAlone) {
  ChunkAttempts attempts = three_turns();
  ASSERT_TRUE(attempts.take(saying({{"Ready?", 0, 2.2, 1}, {"Good.", 2.35, 4.4, 1}})));
  ASSERT_FALSE(attempts.take({}));
  EXPECT_THAT(std::move(attempts).finish().warnings,
              testing::ElementsAre(testing::Field(&Warning::code, "missed_speech")));
}

TEST(ChunkAttempts, RecordsAChangeOfLanguageSoThatRedactionCanRefuseIt) {
  Chunk chunk{.samples = std::vector<float>(SoundFrame::kSamples), .speech = {true}, .voice = {true}, .decibels = {0}};
  chunk.times.append(0, 0.02);
  ChunkAttempts hearing(std::move(chunk), {.language = "en", .may_change_language = true},
                        {.rounds = 1, .has_rough_times = true});
  ASSERT_FALSE(hearing.take({.words = {{"empat", 0, 0.02, 1}}, .language = "id"}));
  EXPECT_THAT(std::move(hearing).finish().later_languages, testing::ElementsAre("id"));
}

TEST(ChunkAttempts, TakesNoiseBetweenWordsForNoVoice) {
  ChunkAttempts hearing = hearing_of(test::Sound(0.05F).talk(3).pause(3).talk(3));
  EXPECT_FALSE(hearing.take(saying({{"one", 0, 3, 1}, {"two", 6, 9, 1}})));
  EXPECT_TRUE(std::move(hearing).finish().warnings.empty());
}

}  // namespace
}  // namespace voxmill
