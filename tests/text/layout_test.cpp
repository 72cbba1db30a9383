#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "text/cues.h"
#include "text/paragraphs.h"
#include "text/subtitles.h"
#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

constexpr double kLongPause = 10;

// Fast and slow words of several scripts and sizes, with a long pause now and then.
std::vector<Word> random_words(std::minstd_rand& random, int count) {
  const std::string texts[] = {"a",  "the",   "then,", "done.", "Überweisung", "счёт", std::string(95, 'x'),
                               "語", "日本語"};
  std::vector<Word> words;
  for (double time = 0; count > 0; --count) {
    if (random() % 40 == 0) time += kLongPause;
    const std::size_t pick = random() % std::size(texts);
    const double start = std::exchange(time, time + 0.02 + 0.1 * static_cast<double>(random() % 8));
    words.push_back({texts[pick], start, time, 1, 0, pick >= 7});
  }
  return words;
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char byte) { return byte == ' ' || byte == '\n'; });
  return text;
}

TEST(Cues, HoldEveryWordWithinTheLimitsAndSpanNoPause) {
  std::minstd_rand random(1);
  for (int round = 0; round < 40; ++round) {
    const std::vector<Word> words = random_words(random, 80);
    const int indent = round % 2 * 8;
    std::string shown;
    std::int64_t free_from = 0;
    for (const Cue& cue : cues_of(words, indent)) {
      ASSERT_TRUE(free_from <= cue.start && cue.start < cue.end && cue.end <= cue.start + 7000);
      free_from = cue.end;
      const auto is_near_a_word = [&](std::int64_t time) {
        const double seconds = static_cast<double>(time) / 1000;
        return std::ranges::any_of(
            words, [&](const Word& word) { return word.start - 0.001 <= seconds && seconds <= word.end + 1; });
      };
      ASSERT_TRUE(is_near_a_word(cue.start) && is_near_a_word(cue.end));
      ASSERT_THAT(cue.lines.size(), testing::AnyOf(1U, 2U));
      ASSERT_LE(display_width(cue.lines.front()) + indent, 42U);
      for (const std::string& line : cue.lines) {
        ASSERT_LE(display_width(line), 42U);
        ASSERT_EQ(encode_utf8(decode_utf8(line)), line);
        shown += line;
      }
    }
    ASSERT_EQ(without_spaces(shown), without_spaces(text_of(words)));
  }
}

TEST(Cues, CountAChineseCharacterTwice) {
  const std::vector<Word> words(30, {"語", 0, 1, 1, 0, true});
  const std::vector<Cue> cues = cues_of(words, 0);
  ASSERT_EQ(cues.size(), 1U);
  EXPECT_THAT(cues[0].lines, testing::ElementsAre(testing::SizeIs(45), testing::SizeIs(45)));
}

TEST(Subtitles, TextStaysText) {
  const std::vector<Word> words = {{"<i>a&b", 3661.5, 3662}, {"-->", 3662, 3663}, {"{\\an8}\n\n", 3663, 3664}};
  const std::string labels[] = {"<b>"};
  EXPECT_EQ(vtt_of(words, labels),
            "WEBVTT\n\n01:01:01.500 --> 01:01:04.000\n<v &lt;b&gt;>&lt;i&gt;a&amp;b --&gt; {\\an8}  \n\n");
  EXPECT_EQ(srt_of(words, labels),
            "1\n01:01:01,500 --> 01:01:04,000\n<\u2060b>: <\u2060i>a&b --\u2060> {\u2060\\\u2060an8}  \n\n");
}

TEST(Paragraphs, BreakALongRecordingAndLoseNothing) {
  std::minstd_rand random(2);
  Transcript transcript{.duration = 600, .words = random_words(random, 1000)};
  const std::string text = plain_text(transcript, {});
  EXPECT_GT(std::ranges::count(text, '\n'), 40);
  EXPECT_EQ(without_spaces(text), without_spaces(text_of(transcript.words)));
  transcript.duration = 60;
  EXPECT_EQ(plain_text(transcript, {}), text_of(transcript.words) + '\n');
}

TEST(Paragraphs, EndEvenWithoutAFullStopOrAPause) {
  const Transcript transcript{.duration = 600, .words = std::vector<Word>(1000, {"word"})};
  EXPECT_EQ(std::ranges::count(plain_text(transcript, {}), '\n'), 5);
}

}  // namespace
}  // namespace voxmill
