#include <gtest/gtest.h>

#include <array>

#include "spoken_words.h"
#include "support/seeded_check.h"
#include "text/redaction/digit_words.h"
#include "text/redaction/redaction.h"
#include "text/rules/numbers/lexicon.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// With no classifier, so names and towns stay.
std::string masked(const std::string& script, std::string_view kinds = "pii") {
  return text_of(redacted(test::spoken(script), Redaction(kinds), {}, {}));
}

TEST(Entities, ANumberIsWhatTheConversationSaysItIs) {
  constexpr test::Rewriting kCases[] = {
      {"The card expires in May of 28.", "The card expires in [CREDIT_CARD_EXPIRATION_1]."},
      {"Expiry? | Oh five, twenty eight.", "Expiry? [CREDIT_CARD_EXPIRATION_1]."},
      {"And the three digits on the back? | 412.", "And the three digits on the back? [CVV_1]."},
      {"My PIN is 12, sorry, the dog is barking again, 34.",
       "My PIN is [PASSWORD_1], sorry, the dog is barking again, [PASSWORD_1]."},
      {"Date of birth? | The third of May. | Year? | Eighty four.", "Date of birth? The [DOB_1]. Year? [DOB_1]."},
      {"My social is 123-45-6789. How can we reach you? 555 867 5309.",
       "My social is [SSN_1]. How can we reach you? [PHONE_NUMBER_1]."},
      {"My phone is 5558675309. Her phone is 5551112222. My phone, 5558675309.",
       "My phone is [PHONE_NUMBER_1]. Her phone is [PHONE_NUMBER_2]. My phone, [PHONE_NUMBER_1]."},
      {"Security code? | Hang on. | Take your time. | 418.", "Security code? Hang on. Take your time. [CVV_1]."},
      {"My PIN used to be 4471 and now it's 2019.", "My PIN used to be [PASSWORD_1] and now it's [PASSWORD_2]."},
      {"What is the password on the account? | It is bluebird.",
       "What is the password on the account? It is [PASSWORD_1]."},
      {"it's oh seven seven double oh nine hundred one two three", "it's [PHONE_NUMBER_1]"},
      {"Policy number? | H as in hotel, 4 4 9, B as in boy.", "Policy number? [ACCOUNT_NUMBER_1]."},
      {"postcode | sierra whiskey one alpha two alpha alpha", "postcode [LOCATION_ZIP_1]"},
      {"it's two fifty west fifty seventh street unit nine", "it's [LOCATION_ADDRESS_1]"},
      {"Valid until twelve twenty nine.", "Valid until [CREDIT_CARD_EXPIRATION_1]."},
      {"I'll search by postode. | B seven. | Right. | Four JP.",
       "I'll search by postode. [LOCATION_ZIP_1]. Right. [LOCATION_ZIP_2]."},
      {"It's now oh one six one. One second.", "It's now [NUMERICAL_PII_1]."},
      {"My card is 4111111111111111. | Thanks. | May thirty three.",
       "My card is [CREDIT_CARD_1]. Thanks. [CREDIT_CARD_EXPIRATION_1]."},
      {"Take down my line, zero seven seven zero zero.", "Take down my line, [NUMERICAL_PII_1]."},
      {"Take down my line, zero double one three.", "Take down my line, [NUMERICAL_PII_1]."},
      {"It is SW1A 1AA.", "It is [LOCATION_ZIP_1]."},
      {"Postcode? | EH three, nine YE.", "Postcode? [LOCATION_ZIP_1]."},
      {"I live at 12 Oak Street, RG six. | Go on. | Two UB.",
       "I live at [LOCATION_ADDRESS_1]. Go on. [LOCATION_ZIP_1]."},
      {"Please send it to 73 late you drive.", "Please send it to [LOCATION_ADDRESS_1]."},
      {"My email is ana dot lee at example dot com.", "My email is [EMAIL_ADDRESS_1]."},
      {"Write to ana@example.com today.", "Write to [EMAIL_ADDRESS_1] today."},
  };
  for (const auto& [script, written] : kCases) EXPECT_EQ(masked(script), written);
}

TEST(Entities, QuantitiesStayEvenAfterAnIdentifier) {
  for (const std::string quantity :
       {"Take one to two tablets every four to six hours.", "Warfarin 2.5 mg on Monday, and 5 mg on other days.",
        "That is thirty one pounds seventy eight.", "It costs $1,250.", "Come on Tuesday at ten fifteen.",
        "Half past three or quarter to nine?", "Does eight forty five suit?", "Blood pressure is 120 over 80.",
        "Sodium 138, chloride 101, glucose 142, platelets 250, creatinine 112.", "Your balance is 2,340.17.",
        "You are booked for two fifteen.", "Come at ten forty five or eleven fifteen.",
        "Your policy expires on March 31st, 2027.", "The appointment is on March 4th at 4:15."}) {
    EXPECT_EQ(masked(quantity), quantity);
    EXPECT_EQ(masked("My phone number is 555 867 5309. " + quantity),
              "My phone number is [PHONE_NUMBER_1]. " + quantity);
  }
}

TEST(Entities, OnlyTheKindsThatWereAskedForAreMasked) {
  const std::string script = "My phone number is 555 867 5309. The order number is 12345678. My PIN is 4821.";
  EXPECT_EQ(masked(script, "PCI"),
            "My phone number is 555 867 5309. The order number is 12345678. My PIN is [PASSWORD_1].");
  EXPECT_EQ(masked(script, "pin, numbers"),
            "My phone number is [redacted]. The order number is [redacted]. My PIN is [PASSWORD_1].");
  EXPECT_EQ(masked("My phone number is 555 867 5309. Right, here it comes. 4111, 1111, 2222, 3333.", "pci"),
            "My phone number is 555 867 5309. Right, here it comes. [CREDIT_CARD_1].");
}

TEST(Entities, AReplacementOfTheCueUnmasksNothing) {
  const std::vector<Word> heard = test::spoken("My password is butterfly");
  EXPECT_EQ(text_of(redacted(test::spoken("My PW is butterfly"), Redaction("pci"), heard, {})),
            "My PW is [PASSWORD_1]");
}

TEST(Entities, NoFourDigitsOfACardSurviveHoweverItIsBrokenUp) {
  EXPECT_TRUE(test::seeded_check([] {
    const auto below = [](int end) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, end)); };
    const auto name = [](int value) { return std::string(numbers::name_of(value, numbers::Form::cardinal)); };
    constexpr std::array kOpenings{"What is the card number? | ", "My card is ", "The long number, please. | It's ",
                                   "Ready? ", "My phone number is 5558675309. | Thanks, and now the other thing. | "};
    std::string script = kOpenings.at(below(std::ssize(kOpenings)));
    for (int left = 15 + below(2); left > 0;) {
      const int digit = 1 + below(9);
      const std::pair<std::string, int> ways[] = {{name(digit), 1},
                                                  {std::to_string(digit), 1},
                                                  {"double " + name(digit), 2},
                                                  {name(10 + digit), 2},
                                                  {name(20 + 10 * below(8)) + '-' + name(digit), 2},
                                                  {std::to_string(1000 + below(9000)), 4}};
      const auto& [piece, digits] = ways[below(std::ssize(ways))];
      left -= digits;
      script += piece + test::pick_pieces({",", "."}, 1) + ' ';
      script += test::pick_pieces(
          {"~ ", "okay, ", "uh ", "| Yes, go on. | ", "and then ", "sorry, I dropped my glasses, "}, 2);
    }
    const std::vector<Word> words = redacted(test::spoken(script), Redaction(below(2) == 0 ? "pci" : "pii"), {}, {});
    int digits = 0;
    for (const Word& word : words)
      digits += word.is_masked || word.text == "5558675309." ? 0 : digit_word_of(word).digits;
    RC_LOG() << script << '\n' << text_of(words);
    RC_ASSERT(digits < 4);
  }));
}

}  // namespace
}  // namespace voxmill
