#include "text/rules/dictation.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "spoken_words.h"
#include "support/seeded_check.h"
#include "text/paragraphs.h"
#include "text/subtitles.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

std::vector<Word> dictated(const std::string& script) { return with_dictation(test::spoken(script)); }

constexpr test::Rewriting kDictations[] = {
    // Every command
    {"pain comma fever semicolon cough period rest full stop", "Pain, fever; cough. Rest."},
    {"is it new question mark yes exclamation mark no exclamation point", "Is it new? Yes! No!"},
    {"one new line two next line three new paragraph four", "One\nTwo\nThree\n\nFour"},
    {"pain open parenthesis mild close parenthesis today", "Pain (mild) today"},
    {"she said open quote no close quote period he left", "She said \"no\". He left"},
    {"she said open quote no period close quote he left", "She said \"no.\" He left"},
    {"he felt quote fine unquote today", "He felt \"fine\" today"},
    {"follow hyphen up and slash or 120 slash 80", "Follow-up and/or 120/80"},
    {"pain dash worse at night", "Pain - worse at night"},
    {"take 1 dash 2 tablets", "Take 1-2 tablets"},
    {"plan colon new line dash rest new line hyphen fluids", "Plan:\n- Rest\n- Fluids"},
    {"well ellipsis maybe", "Well... maybe"},
    // As the models write them
    {"Twice a day. Period. New line. Return soon. Semicolon. Call if worse. Period.",
     "Twice a day.\nReturn soon; call if worse."},
    {"Cancer, comma, and pain, period. New paragraph. Plan colon, New Line, start",
     "Cancer, and pain.\n\nPlan:\nStart"},
    {"Done, new-paragraph, more, newline, less, semi-colon, then, semi colon, end", "Done\n\nMore\nLess; then; end"},
    {"Is it new question mark next. Line blood pressure", "Is it new?\nBlood pressure"},
    {"Pain, open parentheses left arm. Close parentheses full stop.", "Pain (left arm)."},
    {"Is it? Question mark? Yes… Period.", "Is it? Yes."},
    {"She said \"no.\" Period.", "She said \"no\"."},
    {"The model's marks, elsewhere, stay. So comma yes.", "The model's marks, elsewhere, stay. So, yes."},
    {"At 5 p.m. comma or 6 p.m. Period. Take 5 mg. Comma daily", "At 5 p.m., or 6 p.m. Take 5 mg, daily"},
    {"It was 2.5. Comma then 3", "It was 2.5, then 3"},
    // Capitals
    {"Pain. Comma. Fever. Comma. I think. Comma. MRI. Comma. Dr. Lee", "Pain, fever, I think, MRI, Dr. Lee"},
    {"Seen by Lee. Comma. Lee agrees. Comma. Ann Roe too", "Seen by Lee, Lee agrees, Ann Roe too"},
    {"Seen today. Period. Dr. Smith agrees. Period. Lee too", "Seen today. Dr. Smith agrees. Lee too"},
    {"Seen by Jones. Comma. Patel. Comma. Singh. Comma. Who agree", "Seen by Jones, Patel, Singh, who agree"},
    {"Seen today comma Ann agrees", "Seen today, Ann agrees"},
    {"Low. Comma. B12. Comma. X-ray. Comma. A rash", "Low, B12, X-ray, a rash"},
    {"done period pH is low period élan period 5 mg", "Done. pH is low. Élan. 5 mg"},
    {"done period open parenthesis see above close parenthesis", "Done. (See above)"},
    // Key terms
    {"Stop. Comma. ^Lasix period ^metformin period ^eGFR", "Stop, Lasix. Metformin. eGFR"},
    {"try ^Comma and ^New ^Line and new ^line period", "Try Comma and New Line and new line."},
    // The same word in both senses
    {"Assessment colon stable", "Assessment: Stable"},
    {"history colon colon cancer", "History: Colon cancer"},
    {"sigmoid colon colon normal", "Sigmoid colon: Normal"},
    {"done period colon colon normal", "Done. Colon: Normal"},
    {"mass in the colon period", "Mass in the colon."},
    {"liver comma colon comma spleen", "Liver, colon, spleen"},
    {"last menstrual period period", "Last menstrual period."},
    {"last menstrual period colon May", "Last menstrual period: May"},
    {"for a cooling period period", "For a cooling period."},
    {"twice a day period for one week period", "Twice a day. For one week."},
    {"no pain at this time period exam is normal period", "No pain at this time. Exam is normal."},
    {"discussed with her period she agrees", "Discussed with her. She agrees"},
    {"continue the treatment period rest", "Continue the treatment. Rest"},
    {"stable period of note comma he smokes", "Stable. Of note, he smokes"},
    {"has hepatitis a period takes plan A period", "Has hepatitis a. Takes plan A."},
    {"impression colon inflamed colon without abscess period", "Impression: Inflamed colon without abscess."},
    {"findings colon narrowed colon period", "Findings: Narrowed colon."},
    {"denies period pain period heavy period last week period", "Denies period pain. Heavy period last week."},
    {"exam colon normal period lungs clear period", "Exam: Normal. Lungs clear."},
    {"No known allergies. New paragraph. Plan", "No known allergies.\n\nPlan"},
    // At the ends
    {"new paragraph hello new line", "Hello"},
    {"one new line new line new paragraph two", "One\n\nTwo"},
    {"New paragraph.", ""},
    {"", ""},
};

TEST(Dictation, TypesWhatWasDictated) {
  for (const auto& [heard, written] : kDictations) EXPECT_EQ(text_of(dictated(heard)), written);
}

constexpr const char* kNoCommands[] = {
    "Colon cancer runs in the family.",
    "She has colon cancer. Colon polyps were removed.",
    "A polyp in the sigmoid colon.",
    "The liver, colon, and spleen are normal.",
    "Her last menstrual period was in May.",
    "Last period was in May.",
    "She missed her period.",
    "Her period is late, and she had a heavy period in May.",
    "for a period of time",
    "A stormy period of change",
    "in the postoperative period",
    "over a two week period",
    "in a 24-hour period",
    "over a twenty four hour period",
    "during this time period",
    "during the treatment period he rested",
    "during the follow up period he rested",
    "She denies period pain.",
    "There is a 90 day waiting period on it.",
    "The promotional period expires in May.",
    "The interest free period is 55 days.",
    "CT shows colon thickening.",
    "He made a mad dash home.",
    "The fasting period ends today.",
    "We began a new line of therapy.",
    "Consider next line therapy.",
    "Read the next line.",
    "I have a question. Mark is late.",
    "The car came to a full stop.",
    "Add a comma, a dash of salt and the DASH diet.",
    "They want to slash prices.",
    "Please quote me a price.",
    "Period.",
    "And when was your last, period?",
    "Over, over long period now.",
    "The scan showed a narrowed colon near the spleen.",
    "It was a stormy period last year.",
};

TEST(Dictation, LeavesTheSameWordsInTheirOrdinarySense) {
  for (const char* text : kNoCommands) EXPECT_TRUE(dictated(text) == test::spoken(text)) << text_of(dictated(text));
}

TEST(Dictation, WarnsOfAWordThatMayBeACommand) {
  std::vector<Warning> warnings;
  const std::vector<Word> words = test::spoken("findings colon narrowed colon near the spleen");
  EXPECT_EQ(text_of(with_dictation(words, &warnings)), "Findings: Narrowed colon near the spleen");
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings[0].code, "ambiguous_command");
  EXPECT_EQ(warnings[0].start, words[3].start);
}

TEST(Dictation, TakesNoWordOutOfAConversation) {
  std::string talk;
  for (int turn = 0; turn < 12; ++turn) talk += "I see. ";
  talk += "Then um period started.";
  EXPECT_EQ(text_of(dictated(talk)), talk);
}

TEST(Dictation, KeepsTimes) {
  const std::vector<Word> expected = {{"Rest.", 0, 0.5, 1}, {"Follow-up", 2, 3.5, 1, 0, false, 0, 1}};
  EXPECT_TRUE(dictated("rest period new line follow hyphen up") == expected);
}

TEST(Dictation, LosesNoOtherWordAndKeepsWordsWhole) {
  EXPECT_TRUE(test::seeded_check([] {
    const std::string script =
        test::pick_pieces({"zz ",     "Zz. ",     "^zz ",    "the ",  "7 ",         "period ",     "Period. ",
                           "comma, ", "colon ",   "new ",    "line ", "paragraph ", "open quote ", "close paren ",
                           "quote ",  "unquote ", "hyphen ", "dash ", "slash ",     "… ",          "~ "},
                          20);
    const auto letters_z = [](const std::string& text) {
      return std::ranges::count_if(text, [](char byte) { return byte == 'z' || byte == 'Z'; });
    };
    const std::vector<Word> words = dictated(script);
    RC_ASSERT(letters_z(text_of(words)) == letters_z(script));
    double time = 0;
    for (const Word& word : words) {
      RC_ASSERT(!word.text.empty() && word.text.find_first_of(" \n") == std::string::npos);
      RC_ASSERT(time <= word.start && word.start < word.end);
      RC_ASSERT(word.line_breaks <= (&word == words.data() ? 0 : 2));
      time = word.end;
    }
  }));
}

TEST(LineBreaks, ShowInEveryFormat) {
  Transcript transcript{.duration = 10, .words = dictated("plan new line rest new paragraph done")};
  transcript.words.front().line_breaks = 2;
  EXPECT_EQ(plain_text(transcript, {}), "Plan\nRest\n\nDone\n");
  const std::string labels[] = {"doctor"};
  EXPECT_EQ(plain_text(transcript, labels), "doctor: Plan\nRest\n\nDone\n");
  EXPECT_EQ(segments_of(transcript.words).size(), 3U);
  EXPECT_EQ(vtt_of(transcript.words, {}),
            "WEBVTT\n\n00:00:00.000 --> 00:00:00.800\nPlan\n\n00:00:01.500 --> 00:00:02.300\nRest\n\n"
            "00:00:03.000 --> 00:00:03.500\nDone\n\n");
}

TEST(LineBreaks, TakeThePlaceOfAutomaticParagraphs) {
  const auto laid_out = [](const char* script) { return plain_text({.duration = 600, .words = dictated(script)}, {}); };
  EXPECT_EQ(laid_out("rest period ~ drink period sleep"), "Rest.\n\nDrink. Sleep\n");
  EXPECT_EQ(laid_out("rest period ~ drink period new line sleep"), "Rest. Drink.\nSleep\n");
}

}  // namespace
}  // namespace voxmill
