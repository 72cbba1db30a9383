#include "text/redaction/redaction.h"

#include <gtest/gtest.h>

#include "spoken_words.h"
#include "support/seeded_check.h"
#include "text/rules/dictation.h"
#include "text/rules/foreign_words.h"
#include "text/rules/numbers/lexicon.h"
#include "text/rules/numerals.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

std::vector<Word> with_numbers_masked(std::span<const Word> words, std::span<const Word> heard = {}) {
  return voxmill::redacted(words, Redaction("numbers"), heard, {});
}

// With "#" for each mask.
std::string redacted(const std::string& script) {
  constexpr std::string_view kMask = "[redacted]";
  std::string text = text_of(with_numbers_masked(test::spoken(script)));
  for (std::size_t at = 0; (at = text.find(kMask, at)) != std::string::npos;) text.replace(at, kMask.size(), "#");
  return text;
}

constexpr test::Rewriting kRedactions[] = {
    // Spoken
    {"It is four one one.", "It is #."},
    {"forty one eleven", "#"},
    {"Forty-one, one", "#"},
    {"one twenty", "#"},
    {"twenty zero", "#"},
    {"four-oh-one", "#"},
    {"double four oh", "#"},
    {"double oh seven", "#"},
    {"triple five", "#"},
    {"four nil seven", "#"},
    {"oh oh oh", "#"},
    {"Oh, four, one", "#"},
    {"oh twenty", "#"},
    {"three zeros", "#"},
    {"about a hundred people", "about # people"},
    {"two hundred and five", "#"},
    {"twelve point five", "#"},
    {"five dollars and fifty cents", "# dollars and # cents"},
    {"May third nineteen eighty", "May #"},
    // Written
    {"Use 4111-1111, please", "Use #, please"},
    {"It costs $1,250.", "It costs #."},
    {"code AB123 or A1B2C3", "code # or #"},
    {"A 1 B 2 C 3", "A # B # C #"},
    {"4 1 one", "#"},
    {"٤١١ x", "# x"},
    {"４１１ x", "# x"},
    {"४ १ १", "#"},
    {"^Plan-401 today", "# today"},
    {"^Forty ^Eleven", "#"},
    {"(\"411\").", "(\"#\")."},
    {"Call (555) 123-4567.", "Call #."},
    {"Call 1 (800).", "Call #."},
    // Interrupted
    {"Four. One. One.", "#."},
    {"four ~ one ~ one", "# # #"},
    {"41 okay 11 mm-hmm 1 got it go ahead 2 and then uh 3 dash 4",
     "# okay # mm-hmm # got it go ahead # and then uh # dash #"},
    {"four okay oh okay one", "# okay # okay #"},
    {"41. Sorry, could you repeat that? 11.", "#. Sorry, could you repeat that? #."},
    {"41, let me find my glasses, it's 11.", "#, let me find my glasses, it's #."},
    {"forty one ~ hang on ~ eleven", "# hang on #"},
    {"forty one okay what's next eleven", "# okay what's next #"},
    {"four one and what comes after that 1", "# and what comes after that #"},
    {"41 with what after it one one and so on", "# with what after it # and so on"},
    {"4532 MMFM 59", "# MMFM #"},
    {"4532-OK 7198 mmhmm6044 got it W59.", "# got it #."},
    {"41 | we never ask for more than that on a call like this, as our letter says | 1 was next",
     "# we never ask for more than that on a call like this, as our letter says # was next"},
    {"four one | one", "# #"},
    {"It starts 41 | Okay, then 11?", "It starts # Okay, then #?"},
    // Misheard
    {"five for nine", "#"},
    {"for one one", "#"},
    {"nine six ate.", "#."},
    {"won too five five", "#"},
    {"92. Okay. For. Thanks.", "#. Okay. #. Thanks."},
    {"41 to 11", "#"},
    {"double to 59", "#"},
    {"4532 okay for 198", "# okay #"},
    {"five o five", "#"},
    // Words beside a run
    {"Send it to 4111 for now.", "Send it to # for now."},
    {"Dial four one one for the desk.", "Dial # for the desk."},
    {"4111. One moment, please.", "#. One moment, please."},
    {"four one one more digits follow", "# more digits follow"},
    {"$500 in 2 days", "# in 2 days"},
};

TEST(Redaction, MasksRunsOfThreeDigits) {
  for (const auto& [heard, written] : kRedactions) EXPECT_EQ(redacted(heard), written) << heard;
}

constexpr const char* kNoRuns[] = {
    "",
    "one of the two",
    "I have 2 cards",
    "I have 2 cards and 10 dollars.",
    "He is 12. She is 9.",
    "I counted 20. We both went through every part of that very long list together. 5.",
    "forty one",
    "twenty-five years",
    "the twenty first",
    "double four",
    "for 20 minutes",
    "I am 25 too.",
    "going to one to see",
    "Oh, 20 dollars.",
    "Thirty. Oh, I see.",
    "three to five business days",
    "between 24 and 48 hours",
    "twelve to twenty four hours",
    "10 or 15",
    "at ten o'clock",
    "first, second and third",
    "hundreds of them",
    "I paid 20. | We can look at that. | It came 5 days late.",
};

TEST(Redaction, LeavesOrdinaryTalk) {
  for (const char* text : kNoRuns) {
    EXPECT_TRUE(with_numbers_masked(test::spoken(text)) == test::spoken(text)) << redacted(text);
  }
}

TEST(Redaction, MasksARunThatOtherRulesRewrote) {
  constexpr test::Rewriting kRuns[] = {
      {"it is $5.00 and we owe 2 more", "it is [redacted] and we owe 2 more"},
      {"nine oh oh p m", "[redacted] p.m."},
      {"5.00mg", "[redacted] mg"},
      {"7 1st nine", "[redacted]"},
      {"seven oh for is it", "[redacted] is it"},
      {"four slash for slash one", "[redacted]"},
  };
  for (const auto& [script, written] : kRuns) {
    const std::vector<Word> heard = test::spoken(script);
    EXPECT_EQ(text_of(with_numbers_masked(with_dictation(with_numerals(heard)), heard)), written) << script;
  }
}

TEST(Redaction, AMaskHasItsGroupsTimesChannelAndLine) {
  std::vector<Word> words = test::spoken("| it's four, one, one one.");
  words[3].line_breaks = 1;
  std::vector<Word> expected = {
      words[0], {"[redacted],", 0.5, 1.5, 1, 1}, {"[redacted].", 1.5, 2.5, 1, 1, false, 0, 1}};
  expected[1].is_masked = expected[2].is_masked = true;

  EXPECT_TRUE(with_numbers_masked(words) == expected);
}

TEST(Redaction, LeavesOnlyTheInterjectionsOfAnyReading) {
  EXPECT_TRUE(test::seeded_check([] {
    const auto below = [](int end) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, end)); };
    const auto name = [](int value) { return std::string(numbers::name_of(value, numbers::Form::cardinal)); };
    std::string script = "mine reads ";
    for (int left = 3 + below(14); left > 0;) {
      const int digit = 1 + below(9);
      const std::string ways[] = {name(digit),
                                  std::to_string(digit),
                                  "zero",
                                  "double " + name(digit),
                                  name(10 + digit),
                                  name(20 + 10 * below(8)) + '-' + name(digit),
                                  std::to_string(digit) + " oh"};
      const int way = below(std::ssize(ways));
      left -= way < 3 ? 1 : 2;
      script += ways[way] + test::pick_pieces({",", "."}, 1) + ' ';
      script += test::pick_pieces({"~ ", "okay ", "Mm-hmm. ", "got it, ", "and then ", "uh ", "| yes, go on | "}, 3);
    }
    std::string text = redacted(script);
    std::erase_if(text, [](char byte) { return byte == '#' || byte == ',' || byte == '.'; });
    for (const Word& word : test::spoken(text)) {
      RC_ASSERT(std::string(" mine reads okay Mm-hmm got it and then uh yes go on ").find(' ' + word.text + ' ') !=
                std::string::npos);
    }
  }));
}

constexpr const char* kEnglishTexts[] = {
    "",
    "4111 1111",
    "٤١١١ ١١١١",
    "Okay.",
    "Metformin 500 mg po bid. Lisinopril 10 mg od. No MI, PE, DVT. Na 140, Ca 9. ET tube in situ.",
    "Gravida 2 para 1. Med list reviewed. Prior fem-fem, fem-pop bypass.",
    "Otto due in Sept.",
    "café au lait spots, β-blocker 50 µg",
    "María José de la Cruz dos Santos, Jürgen von der Mühle, Łukasz Wałęsa",
    "my name is maria de los angeles de la cruz van der berg",
    "She said merci beaucoup, and that was a coup de grâce.",
    "The sign said Привет and we went in.",
    "la la la la la la la la",
    "^uno ^dos ^tres ^что ^это",
};

constexpr const char* kForeignTexts[] = {
    "Guten Tag, ich habe meine Karte verloren.",
    "Bonjour, je voudrais ouvrir un compte.",
    "Hola, quiero pagar una factura.",
    "Dzień dobry, to jest moja karta.",
    "Hei, minun korttini on kadonnut, kiitos.",
    "Здравствуйте.",
    "Καλημέρα σας",
    "我们不能分头行动",
    "Thank you, the number is cuatro uno okay uno, and that is all.",
    "The number is quattro due due.",
    "The number is Cuatro, Cinco, Tres.",
    "The number is einundvierzig zwölf, thank you.",
    "The number is quatre-vingt-dix, thank you.",
    "Can you help her? Sí, no tengo la tarjeta porque está en casa. Thank you.",
    "What is your name? | Hola, soy Ana. | And your card? | No la tengo. | Thank you.",
};

TEST(EnglishCheck, TakesEvidenceToRefuse) {
  for (const char* text : kEnglishTexts) EXPECT_TRUE(seems_english(test::spoken(text))) << text;
  for (const char* text : kForeignTexts) EXPECT_FALSE(seems_english(test::spoken(text))) << text;
}

}  // namespace
}  // namespace voxmill
