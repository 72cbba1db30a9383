#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <sstream>

#include "transcript/joining.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// The words of `said` between two times, each a little early or late.
std::vector<Word> heard_between(const std::vector<Word>& said, double from, double to, std::minstd_rand& random) {
  std::uniform_real_distribution<double> error(-0.06, 0.06);
  std::vector<Word> heard;
  for (const Word& word : said) {
    if (word.middle() < from || word.middle() > to) continue;
    const bool is_cut = word.start < from || word.end > to;
    heard.push_back({is_cut ? "garbled" : word.text, word.start + error(random), word.end + error(random)});
  }
  return heard;
}

TEST(Splice, KeepsEveryWordOnceEvenAmongRepeatedDigits) {
  std::minstd_rand random(1);
  std::uniform_real_distribution<double> length(0.25, 0.6);
  for (int round = 0; round < 500; ++round) {
    std::vector<Word> said;
    for (double time = 0; time < 10;) {
      const double start = std::exchange(time, time + length(random));
      said.push_back({random() % 4 == 0 ? "two" : "five", start, time});
    }
    const double cut = 4 + length(random);
    std::vector<Word> words = heard_between(said, -1, cut + 1.5, random);
    splice(words, heard_between(said, cut - 1.5, 99, random), cut);
    ASSERT_EQ(text_of(words), text_of(said)) << round;
    ASSERT_TRUE(std::ranges::is_sorted(words, {}, &Word::start));
  }
}

TEST(Splice, GoesByTimeWhereTheSidesDisagreeOrOneIsSilent) {
  const auto spliced = [](std::vector<Word> words, std::vector<Word> later) {
    splice(words, std::move(later), 5);
    return text_of(words);
  };
  EXPECT_EQ(spliced({{"a", 4, 5}, {"b", 5, 6}}, {{"x", 4, 5}, {"y", 5, 6}}), "a y");
  EXPECT_EQ(spliced({{"a", 4, 5}, {"b", 5, 6}}, {{"z", 8, 9}}), "a b z");
  EXPECT_EQ(spliced({{"a", 1, 2}}, {{"x", 4, 5}, {"y", 5, 6}}), "a x y");
}

TEST(Turns, KeepSentencesWholeInTheOrderOfTheirStarts) {
  std::vector<Warning> warnings;
  const std::vector<Word> words =
      merge_channels({{{"Your", 0, 1, 1, 0}, {"name?", 1, 2, 1, 0}, {"Thanks.", 4, 5, 1, 0}},
                      {{"Pat", 0.5, 2, 1, 1}, {"Brown.", 2, 3, 1, 1}}},
                     warnings);
  EXPECT_EQ(text_of(words), "Your name? Pat Brown. Thanks.");
  EXPECT_TRUE(warnings.empty());
}

TEST(Turns, DropAnEchoButNotWhatItsChannelSaysAlone) {
  std::vector<Warning> warnings;
  const std::vector<Word> words =
      merge_channels({{{"Good", 0, 1, 1, 0}, {"day.", 1, 2, 1, 0}},
                      {{"good", 0.1, 1.1, 0.5F, 1}, {"day", 1.1, 2.1, 0.5F, 1}, {"Hello.", 5, 6, 1, 1}}},
                     warnings);
  EXPECT_EQ(text_of(words), "Good day. Hello.");
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings[0].code, "twin_channels");
}

// A word a second.
std::vector<Word> said(int channel, std::initializer_list<std::tuple<std::string, double, float>> sentences) {
  std::vector<Word> words;
  for (auto [text, time, decibels] : sentences) {
    std::istringstream stream(text);
    for (std::string word; stream >> word; ++time)
      words.push_back({word, time, time + 0.5, 1, channel, false, decibels});
  }
  return words;
}

std::string text_in(int channel, std::vector<Word> words) {
  std::erase_if(words, [&](const Word& word) { return word.channel != channel; });
  return text_of(words);
}

TEST(Turns, GiveEachSentenceToTheChannelWhereItIsLouder) {
  std::vector<Warning> warnings;
  const std::vector<Word> words = merge_channels(
      {said(0, {{"How can I help?", 0, -40}, {"I lost my card.", 5, -20}, {"Is it yours", 10, -40}, {"yes.", 13, -20}}),
       said(1, {{"How may I help?", 0, -20}, {"I lost my card.", 5, -40}, {"Is it yours?", 10, -20}})},
      warnings);
  EXPECT_EQ(text_in(0, words), "I lost my card. yes.");
  EXPECT_EQ(text_in(1, words), "How may I help? Is it yours?");
}

TEST(Turns, KeepAnInterruptionWithinAnEcho) {
  std::vector<Warning> warnings;
  const std::vector<Word> source = said(0, {{"One two three four five six seven eight nine.", 0, -20}});
  const std::vector<Word> other =
      said(1, {{"One two three", 0, -46}, {"wait no", 3, -22}, {"six seven eight nine.", 5, -46}});
  const std::vector<Word> words = merge_channels({source, other}, warnings);
  EXPECT_EQ(text_in(0, words), text_of(source));
  EXPECT_EQ(text_in(1, words), "wait no");
}

TEST(Turns, DropAnEchoThatLastsForPartOfTheCall) {
  std::vector<Warning> warnings;
  const std::vector<Word> words =
      merge_channels({said(0, {{"This is the bank.", 0, -40}, {"I would like to pay.", 5, -20}}),
                      said(1, {{"This is the bank.", 0, -20}, {"Which bill is it then?", 11, -20}})},
                     warnings);
  EXPECT_EQ(text_in(0, words), "I would like to pay.");
  EXPECT_EQ(text_in(1, words), "This is the bank. Which bill is it then?");
}

TEST(Turns, DropAFaintLateEchoButNotAFaintReply) {
  const auto second_side = [](const char* faint, double start, float confidence) {
    std::vector<Word> side =
        said(1, {{faint, start, -45}, {"Which day would you like to come, and at what time?", 20, -20}});
    side[0].confidence = side[1].confidence = confidence;
    std::vector<Warning> warnings;
    const std::string text = text_in(1, merge_channels({said(0, {{"I need a new card.", 0, -20}}), side}, warnings));
    EXPECT_EQ(warnings.size(), text.starts_with("Which") ? 1U : 0U);
    return text.substr(0, text.find("Which"));
  };
  EXPECT_EQ(second_side("New card.", 4, 1), "");
  EXPECT_EQ(second_side("Knew cod.", 4, 0.3F), "");
  EXPECT_EQ(second_side("All right.", 4, 0.9F), "All right. ");
  EXPECT_EQ(second_side("Knew cod.", 10, 0.3F), "Knew cod. ");
}

TEST(Turns, KeepAGreetingThatBothSidesSayAtOnce) {
  std::vector<Warning> warnings;
  EXPECT_EQ(
      text_of(merge_channels(
          {{{"Hello.", 0, 1, 1, 0}, {"Who?", 3, 4, 1, 0}}, {{"Hello.", 0, 1, 1, 1}, {"Pat.", 5, 6, 1, 1}}}, warnings)),
      "Hello. Hello. Who? Pat.");
}

}  // namespace
}  // namespace voxmill
