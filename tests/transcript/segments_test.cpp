#include "transcript/segments.h"

#include <gtest/gtest.h>

#include <sstream>

namespace voxmill {
namespace {

using Texts = std::vector<std::string>;

// Half a second each, with no pauses.
std::vector<Word> words_in(const std::string& text) {
  std::vector<Word> words;
  std::istringstream stream(text);
  double time = 0;
  for (std::string word; stream >> word; time += 0.5) words.push_back({.text = word, .start = time, .end = time + 0.5});
  return words;
}

Texts split(const std::vector<Word>& words) {
  Texts texts;
  for (const Segment& segment : segments_of(words)) texts.push_back(segment.text);
  return texts;
}

Texts split(const std::string& text) { return split(words_in(text)); }

TEST(Text, JoinsWordsWithSpaces) {
  EXPECT_EQ(text_of(words_in("Well,  that works.")), "Well, that works.");
  EXPECT_EQ(text_of({}), "");
}

TEST(Segments, NoWordsGiveNone) { EXPECT_TRUE(segments_of({}).empty()); }

TEST(Segments, EndWithSentences) {
  EXPECT_EQ(split("It works. Does it? Yes! Well… Then, go"),
            (Texts{"It works.", "Does it?", "Yes!", "Well…", "Then, go"}));
  EXPECT_EQ(split("Это так. Да."), (Texts{"Это так.", "Да."}));
}

TEST(Segments, KeepTheirClosingQuotes) {
  EXPECT_EQ(split(R"(He said "stop." (We did.) "Good" He left)"),
            (Texts{R"(He said "stop.")", "(We did.)", R"("Good" He left)"}));
  EXPECT_EQ(split("„Halt!“ Er ging."), (Texts{"„Halt!“", "Er ging."}));
  EXPECT_EQ(split("« Pourquoi ? » Il part. « Non. »"), (Texts{"« Pourquoi ? »", "Il part.", "« Non. »"}));
}

TEST(Segments, GoOnAfterAbbreviationsAndDecimals) {
  EXPECT_EQ(split("Mr. Smith paid 3.50 at 5 p.m. today. Fine."),
            (Texts{"Mr. Smith paid 3.50 at 5 p.m. today.", "Fine."}));
}

TEST(Segments, GoOnAfterAnInitialOrAnOrdinal) {
  for (const char* text :
       {"We met Mr J. R. Okafor.", "Ask J.-P. Dupont or É. Zola.", "Это А. С. Пушкин.", "Er kam am 3. Oktober.",
        "Bis 21. März.", "Am 3. 4. 2024 ging er.", "Im 19. Jahrhundert.", "Přišel 1. října.", "By J.K. Rowling."}) {
    EXPECT_EQ(split(text), Texts{text});
  }
  EXPECT_EQ(split("I am 45. My knee hurts.").size(), 2U);
  EXPECT_EQ(split("Take vitamin D. Rest well. So am I. The score was 3. Good."),
            (Texts{"Take vitamin D.", "Rest well.", "So am I.", "The score was 3.", "Good."}));
}

TEST(Segments, EndAtALongPauseAndSpanTheirWords) {
  const std::vector<Segment> segments =
      segments_of(std::vector<Word>{{"one", 1, 2}, {"two", 3.25, 4}, {"three", 5.5, 6}});
  ASSERT_EQ(segments.size(), 2U);
  EXPECT_EQ(segments[0].text, "one two");
  EXPECT_EQ(segments[0].start, 1);
  EXPECT_EQ(segments[0].end, 4);
  EXPECT_EQ(segments[1].start, 5.5);
  EXPECT_EQ(segments[1].end, 6);
}

TEST(Segments, HoldOneChannel) {
  std::vector<Word> words = words_in("hello hi there");
  words[1].channel = words[2].channel = 1;
  EXPECT_EQ(split(words), (Texts{"hello", "hi there"}));
  EXPECT_EQ(segments_of(words).back().channel, 1);
}

}  // namespace
}  // namespace voxmill
