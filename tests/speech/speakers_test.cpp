#include <gmock/gmock.h>

#include <random>
#include <set>

#include "speech/speaker_labels.h"
#include "speech/speech_pieces.h"
#include "speech/voice_groups.h"
#include "support/seeded_check.h"

namespace voxmill {
namespace {

// A word for each piece. A voice is a direction, which a piece of 2 s follows with a cosine of about 0.75.
class Talk {
 public:
  Talk& say(int voice, int pieces, int channel = 0) {
    for (; pieces > 0; --pieces) {
      std::vector<float> embedding(64);
      for (float& value : embedding) value = std::normal_distribution<float>(0, 0.11F)(random_);
      embedding[voice] += 1;
      const double start = 2.5 * static_cast<double>(voices.size());
      transcript_.pieces.push_back({start, start + 2, channel, 2, true, unit_vector(embedding)});
      transcript_.words.push_back({"word", start, start + 2, 1, channel});
      transcript_.channels = std::max(transcript_.channels, channel + 1);
      voices.push_back(voice);
    }
    return *this;
  }

  std::vector<int> labels(SpeakerCount count = {}, bool keeps_channels_apart = true) const {
    Transcript transcript = transcript_;
    std::ranges::stable_sort(transcript.pieces, {}, &SpeechPiece::channel);
    label_speakers(transcript, count, keeps_channels_apart);
    std::vector<int> speakers;
    speakers.reserve(transcript.words.size());
    for (const Word& word : transcript.words) speakers.push_back(word.speaker);
    return speakers;
  }

  int count(SpeakerCount wanted) const {
    const std::vector<int> speakers = labels(wanted);
    return static_cast<int>(std::set(speakers.begin(), speakers.end()).size());
  }

  std::vector<int> voices;

 private:
  std::mt19937 random_{1};
  Transcript transcript_;
};

TEST(Speakers, KeepTheirLabelsOverManyBlocksAndABriefOneIsFound) {
  Talk talk;
  for (int round = 0; round < 60; ++round) talk.say(0, 7).say(1, 3).say(2, round == 30 ? 3 : 0);
  EXPECT_EQ(talk.labels(), talk.voices);
}

TEST(Speakers, OfSeveralChannelsStayDistinctAndTheCountIsOfAll) {
  Talk talk;
  talk.say(0, 5, 1).say(0, 5, 0).say(2, 2, 1).say(3, 5, 0);
  EXPECT_THAT(talk.labels(), testing::ElementsAre(0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 3, 3, 3, 3, 3));
  EXPECT_THAT(talk.labels({3, 3}), testing::ElementsAre(0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 2, 2, 2, 2, 2));
  EXPECT_EQ(talk.count({1, 1}), 2);
  EXPECT_EQ(talk.count({6, 9}), 6);
}

TEST(Speakers, OfChannelsThatAreGivenAsOneMayBeHeardInBoth) {
  Talk talk;
  talk.say(0, 8, 0).say(1, 8, 1).say(0, 1, 1).say(1, 1, 0);
  EXPECT_EQ(talk.labels({}, false), talk.voices);
  EXPECT_THAT(talk.labels({1, 1}, false), testing::Each(0));
}

TEST(Speakers, AGivenCountIsMetWheneverThereArePiecesEnough) {
  EXPECT_TRUE(test::seeded_check([] {
    Talk talk;
    for (int turns = *rc::gen::inRange(0, 6); turns > 0; --turns)
      talk.say(*rc::gen::inRange(0, 5), *rc::gen::inRange(1, 4));
    const int least = *rc::gen::inRange(1, 7);
    const int most = least + *rc::gen::inRange(0, 2);
    RC_ASSERT(talk.count({least, most}) >= std::min(least, static_cast<int>(talk.voices.size())));
    RC_ASSERT(talk.count({least, most}) <= most);
  }));
}

TEST(SpeechPieces, EndAtSentencesAndPausesAndFitTheModel) {
  Chunk chunk{std::vector<float>(std::size_t{8} * 16000)};
  chunk.times.append(10, 12);
  chunk.times.append(20, 26);
  const std::vector<Word> words{{"Yes.", 0, 0.1}, {"So", 0.2, 1.9}, {"we", 2.0, 3},
                                {"went", 3, 3.6}, {"far", 3.8, 5},  {"away", 5, 7.9}};
  std::vector<std::tuple<int, bool, std::size_t>> found;
  for (const auto& [piece, samples] : pieces_of(words, chunk))
    found.emplace_back(static_cast<int>(piece.start), piece.follows_break, samples.size());
  EXPECT_EQ(found,
            (decltype(found){
                {10, true, 4000}, {10, true, 27200}, {20, true, 25600}, {21, false, 19200}, {23, false, 32000}}));
}

TEST(SpeechPieces, OfOverlappingChunksStayInOrder) {
  std::vector<SpeechPiece> pieces{{26, 28}, {28, 30.2}, {30.3, 31.4}};
  append_pieces(pieces, {{28.5, 29.5}, {29.6, 31}, {31, 33}}, 30);
  EXPECT_EQ(pieces, (std::vector<SpeechPiece>{{26, 28}, {28, 30.2}, {30, 31}, {31, 33}}));
}

}  // namespace
}  // namespace voxmill
