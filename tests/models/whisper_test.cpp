#include <cmath>
#include <numeric>

#include "base/utf8.h"
#include "models/whisper/config.h"
#include "models/whisper/pauses.h"
#include "models/whisper/search.h"
#include "models/whisper/token_times.h"
#include "models/whisper/vocabulary.h"
#include "models/whisper/words.h"
#include "support/errors.h"
#include "support/seeded_check.h"
#include "transcript/segments.h"

namespace voxmill::whisper {
namespace {

using testing::ElementsAre;

constexpr int kEnd = 9;

// `odds` gives the probabilities of the tokens 0, 1 and the end, after a text.
Hypothesis search(SearchRules rules, const std::function<std::array<float, 3>(const std::vector<int>&)>& odds) {
  rules.end_token = kEnd;
  Search search(rules, {});
  while (!search.running().empty()) {
    for (int at = 0; at < std::ssize(search.running()); ++at) {
      const auto [zero, one, end] = odds(search.running()[at].tokens);
      std::vector<Choice> choices = {{0, std::log(zero)}, {1, std::log(one)}, {kEnd, std::log(end)}};
      std::ranges::stable_sort(choices, std::greater(), &Choice::log_probability);
      search.offer(at, choices);
    }
    search.advance();
  }
  return search.best();
}

TEST(WhisperSearch, BeamsFindTheTextThatGreedySearchMisses) {
  const auto odds = [](const std::vector<int>& text) -> std::array<float, 3> {
    if (text.empty()) return {0.5F, 0.4F, 0.1F};
    if (text.size() == 1 && text[0] == 0) return {0.3F, 0.3F, 0.4F};
    return {0.01F, 0.01F, 0.98F};
  };
  const Hypothesis greedy = search({.width = 1, .most_tokens = 9}, odds);
  EXPECT_THAT(greedy.tokens, ElementsAre(0));
  EXPECT_NEAR(greedy.mean(), std::log(0.5 * 0.4) / 2, 1e-6);
  EXPECT_THAT(search({.width = 2, .most_tokens = 9}, odds).tokens, ElementsAre(1));
}

TEST(WhisperSearch, ATextThatRunsOutOfRoomIsKeptAndMarked) {
  for (const int width : {1, 2}) {
    const Hypothesis text = search({.width = width, .most_tokens = 4}, [](const auto&) {
      return std::array{0.9F, 0.09F, 0.01F};
    });
    EXPECT_THAT(text.tokens, ElementsAre(0, 0, 0, 0));
    EXPECT_FALSE(text.has_ended);
  }
}

TEST(WhisperSearch, DrawsFollowTheSeedAndTheTemperedOdds) {
  const auto draws = [](std::uint32_t seed) {
    return search({.temperature = 0.5, .seed = seed, .most_tokens = 1000},
                  [](const auto&) {
                    return std::array{0.75F, 0.25F, 1e-9F};
                  })
        .tokens;
  };
  const std::vector<int> tokens = draws(1);
  EXPECT_EQ(tokens, draws(1));
  EXPECT_NE(tokens, draws(2));
  EXPECT_NEAR(std::accumulate(tokens.begin(), tokens.end(), 0), 100, 30);
}

TEST(WhisperSearch, ALoopIsToldFromAPhraseSaidTwice) {
  const auto said = [](int length, int times) {
    std::vector<int> tokens(static_cast<std::size_t>(length) * times);
    for (int at = 0; at < length * times; ++at) tokens[at] = at % length;
    return tokens;
  };
  EXPECT_FALSE(repeats_itself(said(30, 2)));
  EXPECT_FALSE(repeats_itself(said(1, 12)));
  EXPECT_TRUE(repeats_itself(said(1, 40)));
  EXPECT_TRUE(repeats_itself(said(12, 4)));
}

TEST(WhisperVocabulary, MergesInOrderWithinWordsAndSpellsBytes) {
  //                           0 1 2 3 4 5 6 7  8  9  10 11 12 13
  const Vocabulary vocabulary("a b s ' Ġ Ã © 1 bs ab Ġa Ã© 's a1 ", 14);
  EXPECT_EQ(vocabulary.bytes_of(10), " a");
  EXPECT_THAT(vocabulary.tokens_of(" abs  a1é's"), ElementsAre(10, 8, 4, 10, 7, 11, 12));
  EXPECT_THAT([&] { vocabulary.tokens_of("z"); }, test::FailsWith(ErrorCode::unsupported, "cannot spell"));
  EXPECT_THAT([] { Vocabulary("a ▁b ", 2); }, test::FailsWith(ErrorCode::bad_model, "byte-level"));
}

// Token i takes the second from i to i + 1.
std::vector<Word> words_from(const std::vector<std::string>& pieces) {
  std::vector<Token> tokens;
  for (double time = 0; const std::string& piece : pieces) {
    tokens.push_back({piece, time, time + 1, piece == "lo" || piece == "," ? -1.0F : 0});
    ++time;
  }
  return words_of(tokens);
}

TEST(WhisperWords, PunctuationJoinsItsWordAndTakesNoTime) {
  EXPECT_THAT(words_from({" Hel", "lo", " \"", "you", ",", "\" 7"}),
              ElementsAre(Word{"Hello", 0, 2, std::exp(-1.0F)}, Word{"\"you,\"", 3, 4, 1}, Word{"7", 5, 6, 1}));
}

TEST(WhisperWords, ScriptsWithoutSpacesPartBetweenWholeCharacters) {
  const std::vector<Word> words = words_from({"東京", "\xE3\x81", "\xAF", "「", "AI", "」", "。", " OK"});
  EXPECT_THAT(words, ElementsAre(Word{"東京", 0, 1, 1, 0, true}, Word{"は", 1, 3, 1, 0, true},
                                 Word{"「AI」。", 4, 5, 1, 0, true}, Word{"OK", 7, 8, 1}));
  EXPECT_EQ(text_of(words), "東京は「AI」。 OK");
}

TEST(WhisperWords, AnyBytesGiveOrderedWordsOfPrintableUtf8) {
  EXPECT_EQ(text_of(words_from({"a\xE3\x81", "b\xED\xA0\x80", "\x1B", "c\xC0"})), "a\uFFFDb\uFFFD\uFFFD\uFFFD c\uFFFD");
  EXPECT_TRUE(test::seeded_check([] {
    std::vector<std::string> pieces(*rc::gen::inRange(0, 12));
    for (std::string& piece : pieces)
      piece = test::pick_pieces({" ", "a", ".", "(", "\n", "\xE3", "\x81", "\xAF", "\xF0", "東"}, 3);
    double time = 0;
    for (const Word& word : words_from(pieces)) {
      RC_ASSERT(!word.text.empty() && time <= word.start && word.start <= word.end);
      time = word.end;
      for (std::string_view left = word.text; !left.empty(); left.remove_prefix(first_character(left).size)) {
        const char32_t code = first_character(left).code;
        RC_ASSERT(code > ' ' && (code != Character::kReplacement || left.starts_with("\uFFFD")));
      }
    }
  }));
}

TEST(WhisperTimes, EachTokenStartsWhereItsAttentionDoes) {
  constexpr int kRows = 80;
  const int starts[] = {0, 0, 12, 50, 61, kRows};  // the first token attends to nothing
  std::vector<float> scores;
  for (int token = 0; token < 5; ++token) {
    for (int row = 0; row < kRows; ++row) scores.push_back(row >= starts[token] && row < starts[token + 1] ? 8 : 0);
  }
  const ConstMatrix head{scores.data(), 5, kRows, kRows};
  EXPECT_THAT(token_times({&head, 1}, 1, kRows), ElementsAre(0, 12 * kRowSeconds, 50 * kRowSeconds, 61 * kRowSeconds));
  EXPECT_THAT(token_times({&head, 1}, 1, 1), ElementsAre(0, 0, 0, 0));
}

TEST(WhisperTimes, ALongStretchThatNoTokenAttendsToDrawsNoneIn) {
  constexpr int kRows = 1000;
  std::vector<float> scores(std::size_t{3} * kRows);
  const Matrix head{scores.data(), 3, kRows, kRows};
  std::fill_n(head[0] + 940, 20, 12.0F);
  std::fill_n(head[1] + 960, 20, 12.0F);
  std::fill_n(head[2] + 980, 20, 12.0F);
  std::fill_n(head[2] + 100, 800, 1.0F);
  const ConstMatrix heads[] = {head};
  EXPECT_THAT(token_times(heads, 0, kRows), ElementsAre(0, 960 * kRowSeconds, 980 * kRowSeconds));
}

TEST(WhisperTimes, SilenceIsTrimmedFromLoudAndQuietWordsAlike) {
  std::vector<float> powers(50, 1e-9F);
  std::fill_n(powers.begin() + 10, 5, 1);
  std::fill_n(powers.begin() + 30, 6, 1e-5F);
  std::vector<Word> words{{"loud", 0, 0.4}, {"quiet", 0.4, 1.2}};
  trim_pauses(words, powers);
  EXPECT_THAT(words, ElementsAre(Word{"loud", 10 * kRowSeconds, 15 * kRowSeconds},
                                 Word{"quiet", 30 * kRowSeconds, 36 * kRowSeconds}));
}

}  // namespace
}  // namespace voxmill::whisper
