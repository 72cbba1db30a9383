#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "transcript/segments.h"
#include "transcript/splice.h"
#include "transcript/turns.h"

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

TEST(Turns, KeepAGreetingThatBothSidesSayAtOnce) {
  std::vector<Warning> warnings;
  EXPECT_EQ(
      text_of(merge_channels(
          {{{"Hello.", 0, 1, 1, 0}, {"Who?", 3, 4, 1, 0}}, {{"Hello.", 0, 1, 1, 1}, {"Pat.", 5, 6, 1, 1}}}, warnings)),
      "Hello. Hello. Who? Pat.");
}

}  // namespace
}  // namespace voxmill
