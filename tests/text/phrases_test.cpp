#include <fmt/format.h>
#include <gmock/gmock.h>

#include "spoken_words.h"
#include "support/errors.h"
#include "support/seeded_check.h"
#include "support/temp_folder.h"
#include "text/rules/list_file.h"
#include "text/rules/list_lines.h"
#include "text/rules/phrase_lists.h"
#include "text/rules/replacement.h"
#include "text/rules/text_rules.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

using test::FailsWith;

class UsersLists : public testing::Test {
 protected:
  std::filesystem::path file_with(const std::string& bytes) {
    folder_.write("list.txt", bytes);
    return folder_.path() / "list.txt";
  }

  PhraseLists terms(const std::string& bytes) { return {read_key_terms(file_with(bytes))}; }
  PhraseLists replacements(const std::string& bytes) { return {read_replacements(file_with(bytes))}; }

  test::TempFolder folder_;
};

constexpr test::Rewriting kSpellings[] = {
    {"Take Metformin, then ELIQUIS.", "Take metformin, then Eliquis."},
    {"Metformin helps. Metformin too", "Metformin helps. Metformin too"},
    {"IPhone and (iphone)", "iPhone and (iPhone)"},
    {"key bank, Key-Bank or keybank's", "KeyBank, KeyBank or KeyBank's"},
    {"vitamin b 12 and B-12", "vitamin B12 and B12"},
    {"saint st. johns wort", "saint St. John's wort"},
    {"at healthcare partners", "at Health Care Partners"},
    {"at acme inc.", "at Acme, Inc."},
    {"at&t in c++", "AT&T in C++"},
    {"herr muller, MÜLLER", "herr Müller, Müller"},
    {"в москве, москва", "в москве, Москва"},
    {"решетку", "Решётку"},
    // The model's words are not joined, split or respelled by chance.
    {"the rapist", "the rapist"},
    {"the key. Bank on it", "the key. Bank on it"},
    {"metforminx eliquises c at t", "metforminx eliquises c at t"},
    {"it's for us, is it", "it's for us, is it"},
};

TEST_F(UsersLists, TermsAreSpelledAsGiven) {
  const PhraseLists list = terms(
      "metformin\nEliquis\nELIQUIS\niPhone\nKeyBank\nB12\nSt. John's wort\nHealth Care Partners\nAcme, "
      "Inc.\nAT&T\nC++\n"
      "Mu\u0308ller\nМосква\nРешётку\nTherapist\nIT\nU.S.\n");
  for (const auto [heard, written] : kSpellings)
    EXPECT_EQ(text_of(with_terms_spelled(test::spoken(heard), list)), written);
}

constexpr test::Rewriting kReplacements[] = {
    {"Twice a day, or TWICE A DAY.", "B.i.d., or b.i.d."},
    {"twice a month", "two times a month"},
    {"the Cat's catalog of cats", "the dog's catalog of cats"},
    {"cat dog", "dog cat"},
    {"a follow-up, or (follow up)", "a review visit, or (review visit)"},
    {"followup. I follow. Up we go", "followup. I follow. Up we go"},
    {"Um, well, um, yes, um. No", "Well, yes. No"},
    {"ÉTÉ", "Summer"},
    {"Ja. Komma, gut komma sagte er", "Ja, gut, sagte er"},
    {"the doc", "the \"doctor\""},
};

TEST_F(UsersLists, WholePhrasesAreReplacedOnceAndTheLongestFirst) {
  const PhraseLists list = replacements(
      "twice => two times\ntwice a day=>b.i.d.\ncat\tdog\ndog\tcat\nfollow up => review visit\num =>\n"
      "\"été ==> summer\"\n- komma => ,\ndoc\t\"\"\"doctor\"\"\"");
  for (const auto [heard, written] : kReplacements) {
    EXPECT_EQ(text_of(with_replacements(test::spoken(heard), list)), written);
  }
}

TEST_F(UsersLists, NewWordsTakeTheTimeOfTheOld) {
  const PhraseLists list = replacements("a b => x\nc => y z w\nb c => u v\nd =>");
  EXPECT_THAT(with_replacements(test::spoken("a b ~ b ~ c"), list),
              testing::ElementsAre(Word{"x", 0, 1, 1}, Word{"u", 11, 11.5, 1}, Word{"v", 21.5, 22, 1}));
  EXPECT_TRUE(test::seeded_check([&] {
    const std::vector<Word> heard =
        test::spoken(test::pick_pieces({"a ", "B ", "c ", "d ", "d. ", "(c), ", "~ ", ". "}, 12));
    double time = 0;
    for (const Word& word : with_replacements(heard, list)) {
      RC_ASSERT(!word.text.empty() && word.text.find(' ') == std::string::npos);
      RC_ASSERT(time <= word.start && word.start < word.end && word.end <= heard.back().end);
      time = word.end;
    }
  }));
}

TEST_F(UsersLists, ReadTheSameHoweverTheyAreSaved) {
  const std::uint64_t clean = terms("Eliquis\nCafé Rouge\n")[0]->digest();
  for (const char* saved : {"\uFEFFEliquis\r\nCafé Rouge\r\n", "\n \nEliquis\r\rCafe\u0301  Rouge",
                            "# drugs\nEliquis\n\uFEFFCafé\u00A0Rouge \n\u00A0\n", "\"Eliquis\",\n,\n\"Café Rouge\",\n",
                            "\tEliquis\t\nCafé Rouge;\n", "- Eliquis\n  12. Café Rouge"}) {
    EXPECT_EQ(terms(saved)[0]->digest(), clean) << saved;
  }
  EXPECT_NE(terms("eliquis\nCafé Rouge\n")[0]->digest(), clean);
  EXPECT_EQ(replacements("\uFEFFa b\tc\t\r\n\r\n\t\r\nd =>\r\n")[0]->digest(),
            replacements("a b => c\nd =>")[0]->digest());
  EXPECT_EQ(terms("\uFEFF\r\n")[0], nullptr);
  // Output folders hold it.
  EXPECT_EQ(clean, 9289902103187314387U);
}

TEST_F(UsersLists, NoHeadingOrCommentBecomesAnEntry) {
  for (const char* above :
       {"#drugs", "// drugs", "Key terms", "Drug names\n=====", "[cardiology]", "Cardiology:", "** Mine **"}) {
    EXPECT_EQ(terms(fmt::format("{}\nEliquis", above))[0]->digest(), terms("Eliquis")[0]->digest()) << above;
  }
  for (const char* saved :
       {"Wrong\tRight\nsell exa\tCelexa", "House style\n\nFind;Replace with\nsell exa;Celexa",
        "\"From\",\"To\"\n\"sell exa\",\"Celexa\"", "#a => b\nsell exa => Celexa", "Right,Wrong\nCelexa,sell exa",
        "No,Wrong,Right,Notes\n1,sell exa,Celexa,\"a; b\"", "sell exa => Celexa,,", "sell exa,=>,Celexa"}) {
    EXPECT_EQ(replacements(saved)[0]->digest(), replacements("sell exa => Celexa")[0]->digest()) << saved;
  }
  for (const auto& list : {std::pair("wrong => right", "list.txt:1: this may be a heading"),
                           {"Wrong\tPlease use\na\tb", "list.txt:1: this may be a heading"},
                           {"for\tto", "list.txt:1: this may be a heading"},
                           {"a => b # note", "list.txt:1: give a comment"},
                           {"a\tb\nunfilled\t", "list.txt:2: write"}}) {
    EXPECT_THAT([&] { read_replacements(file_with(list.first)); }, FailsWith(ErrorCode::usage, list.second));
  }
}

TEST(WordFilters, DropOnlyEnglishHesitationsAndMaskOnlySwearWords) {
  const auto filtered = [](const char* heard, const char* language = "en") {
    Transcript transcript{.language = language, .words = test::spoken(heard)};
    apply_text_rules({.drops_fillers = true, .masks_profanity = true}, {}, false, transcript);
    return text_of(transcript.words);
  };
  EXPECT_EQ(filtered("Um, the UM plan is, uh. Uh huh, uh-huh"), "The UM plan is. Uh huh, uh-huh");
  EXPECT_EQ(filtered("Wir kommen um acht", "de"), "Wir kommen um acht");
  EXPECT_EQ(filtered("Shit! Dick will assess the fucking class"), "****! Dick will assess the **** class");
}

TEST_F(UsersLists, ABadListIsRefusedWithItsLineAndCause) {
  const auto refuses = [&](auto read, const std::string& bytes, const char* cause, ErrorCode code = ErrorCode::usage) {
    EXPECT_THAT([&] { read(file_with(bytes)); }, FailsWith(code, cause));
  };
  for (const char* line : {"a, b", "a => b", "a,b", "a\tb", "a;b"})
    refuses(read_key_terms, std::string("ok\r\n\r\n") + line, "list.txt:3: this looks like several");
  EXPECT_NE(terms("1,3,5-triazine\n\"Bed, Bath, and More\"")[0], nullptr);
  refuses(read_key_terms, "caf\xE9", "not UTF-8");
  refuses(read_key_terms, std::string("a\0b\0", 4), "UTF-16");
  refuses(read_key_terms, "\x1B[31mred", "U+001B");
  refuses(read_key_terms, "?!", "no letter");
  refuses(read_replacements, "a,b,c", "PHRASE => REPLACEMENT");
  refuses(read_replacements, "a => b => c", "PHRASE => REPLACEMENT");
  refuses(read_replacements, "=> b", "no letter");
  refuses(read_replacements, "a => b\nA => c", "list.txt:2: an earlier line");
  EXPECT_NE(terms(std::string(kMaxPhraseCharacters, 'a'))[0], nullptr);
  refuses(read_key_terms, std::string(kMaxPhraseCharacters + 1, 'a'), "100 characters", ErrorCode::limit_exceeded);
  refuses(read_replacements, std::string(kMaxListBytes + 2, '\n'), "8 MiB", ErrorCode::limit_exceeded);
  EXPECT_THAT([&] { read_key_terms(folder_.path()); }, FailsWith(ErrorCode::usage, "directory"));
  EXPECT_THAT([&] { read_key_terms(folder_.path() / "none"); }, FailsWith(ErrorCode::usage, "No such file"));
}

TEST_F(UsersLists, RulesRunInTheirOrderOnEachChannel) {
  const TextRules rules{
      .numerals = true, .dictation = true, .replacements = replacements("5 mg => low dose\nhotline => 0800 123")};
  Transcript call{
      .words = test::spoken("Give five milligrams comma call the hotline at fifth third bank | Yes. | period"),
      .channels = 2};
  apply_text_rules(rules, terms("Fifth Third Bank"), false, call);
  EXPECT_EQ(text_of(call.words), "Give low dose, call the 0800 123 at Fifth Third Bank. Yes.");
  EXPECT_THAT(call.warnings, testing::IsEmpty());
}

TEST_F(UsersLists, TurnsStayAsTheyWereHeard) {
  Transcript call{.words = test::spoken("Ask John Smith today. | Yes. | Good."), .channels = 2};
  call.words[4].start = 0.2;
  apply_text_rules({.replacements = replacements("john smith => J. Smith")}, {}, false, call);
  EXPECT_EQ(text_of(call.words), "Ask J. Smith today. Yes. Good.");
}

TEST_F(UsersLists, AnotherLanguageKeepsItsTermsWarnsAndFailsRedaction) {
  const Transcript heard{.language = "de", .words = test::spoken("eliquis twenty comma")};
  Transcript german = heard;
  apply_text_rules({.numerals = true, .dictation = true}, terms("Eliquis"), false, german);
  EXPECT_EQ(text_of(german.words), "Eliquis twenty comma");
  EXPECT_THAT(german.warnings, testing::ElementsAre(testing::Field(&Warning::code, "language_not_covered")));
  EXPECT_THAT([&] { apply_text_rules({.redaction = Redaction("numbers")}, {}, false, german); },
              FailsWith(ErrorCode::unsupported, "language is de"));
  Transcript translated = heard;
  apply_text_rules({.numerals = true}, {}, true, translated);
  EXPECT_EQ(text_of(translated.words), "eliquis 20 comma");
}

}  // namespace
}  // namespace voxmill
