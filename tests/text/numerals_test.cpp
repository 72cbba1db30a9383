#include "text/rules/numerals.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include "numerals_cases.h"
#include "support/seeded_check.h"

namespace voxmill::numerals_test {
namespace {

std::vector<Word> spoken(const std::string& text) {
  std::vector<Word> words;
  std::istringstream stream(text);
  double time = 0;
  for (std::string word; stream >> word; time += word == "_" ? 1.5 : 0.25) {
    const bool is_term = word[0] == '=';
    if (word != "_")
      words.push_back({.text = word.substr(is_term ? 1 : 0),
                       .start = time,
                       .end = time + 0.25,
                       .confidence = 1,
                       .is_verbatim = is_term});
  }
  return words;
}

std::string text_of(const std::vector<Word>& words) {
  std::string text;
  for (const Word& word : words) text.append(text.empty() ? "" : " ").append(word.text);
  return text;
}

std::string rewritten(const std::string& text) { return text_of(with_numerals(spoken(text))); }

struct Case {
  std::string heard, expected;
};

std::vector<Case> table() {
  std::vector<Case> cases;
  std::istringstream lines{std::string(test::kNumeralCases)};
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line[0] == '#') continue;
    const std::size_t arrow = line.find(" -> ");
    std::istringstream ways(line.substr(0, arrow));
    for (std::string way; std::getline(ways, way, '|');) {
      cases.push_back({way, arrow == line.npos ? line : line.substr(arrow + 4)});
    }
  }
  return cases;
}

// The speller shares nothing with the rule, not even its list of words.
std::string small_name(std::int64_t value) {
  static const std::vector<Word> names = spoken(
      "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
      "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety");
  return names[static_cast<std::size_t>(value < 20 ? value : 18 + value / 10)].text;
}

struct Accent {
  std::string tens_joint;  // "forty two" or "forty-two"
  std::string last_joint;  // "one hundred two" or "one hundred and two"
};

std::string spelled(std::int64_t value, const Accent& accent) {
  if (value < 20 || (value < 100 && value % 10 == 0)) return small_name(value);
  if (value < 100) return small_name(value) + accent.tens_joint + small_name(value % 10);
  std::int64_t scale = 100;
  std::string name = "hundred";
  for (const char* larger : {"thousand", "million", "billion", "trillion"}) {
    const std::int64_t next = scale == 100 ? 1000 : scale * 1000;
    if (value < next) break;
    scale = next;
    name = larger;
  }
  std::string head = spelled(value / scale, accent) + " " + name;
  const std::int64_t rest = value % scale;
  return rest == 0 ? head : head + (rest < 100 ? accent.last_joint : " ") + spelled(rest, accent);
}

std::string as_ordinal(std::string words) {
  for (const auto& [ending, ordinal] : std::initializer_list<std::pair<std::string, const char*>>{{"one", "first"},
                                                                                                  {"two", "second"},
                                                                                                  {"three", "third"},
                                                                                                  {"five", "fifth"},
                                                                                                  {"eight", "eighth"},
                                                                                                  {"nine", "ninth"},
                                                                                                  {"twelve", "twelfth"},
                                                                                                  {"y", "ieth"}}) {
    if (words.ends_with(ending)) return words.replace(words.size() - ending.size(), ending.size(), ordinal);
  }
  return words + "th";
}

std::string digit_by_digit(const std::string& digits, const std::string& joint, const std::string& zero) {
  std::string words;
  for (const char digit : digits)
    words.append(words.empty() ? "" : joint).append(digit == '0' ? zero : small_name(digit - '0'));
  return words;
}

std::string grouped(std::int64_t value) {
  return value < 1000 ? std::to_string(value)
                      : grouped(value / 1000) + "," + std::to_string(1000 + value % 1000).substr(1);
}

std::string two_digits(int value) { return std::to_string(100 + value).substr(1); }

int from_to(int least, int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1)); }
std::string either(const char* one, const char* other) { return from_to(0, 1) == 0 ? one : other; }
Accent any_accent() { return {either(" ", "-"), either(" ", " and ")}; }

// Zeros are frequent, since they are what leaves words out.
std::string any_digits(int least, int most) {
  std::string digits;
  for (int left = from_to(least, most); left > 0; --left) digits += std::to_string(std::max(0, from_to(-3, 9)));
  return digits;
}

// At least 2, and no round million, which keeps its word.
std::int64_t any_whole(int most_digits) {
  const std::int64_t value = std::stoll(any_digits(1, most_digits));
  return value < 2 || value % 1'000'000 == 0 ? value + 2 : value;
}

// The 05 or 45 of a year or a time.
std::string second_half(int value, const Accent& accent) { return (value < 10 ? "oh " : "") + spelled(value, accent); }

TEST(Numerals, WritesTheTablesCasesWhicheverWayTheyCame) {
  const std::vector<Case> cases = table();
  ASSERT_GE(cases.size(), 200U);
  for (const auto& [heard, expected] : cases) {
    const std::vector<Word> once = with_numerals(spoken(heard));
    EXPECT_EQ(text_of(once), expected) << heard;
    EXPECT_TRUE(with_numerals(once) == once) << heard << " changes again, to " << text_of(with_numerals(once));
  }
}

TEST(Numerals, BringsCardinalsAndOrdinalsBackFromWords) {
  EXPECT_TRUE(test::seeded_check([] {
    const std::int64_t value = any_whole(15);
    const std::string words = spelled(value, any_accent());
    const std::string digits = std::to_string(value);
    for (const std::string& way : {words, digits, grouped(value)}) {
      RC_ASSERT(rewritten("we saw " + way + " birds") == "we saw " + digits + " birds");
    }
    const std::string ordinal = as_ordinal(words);
    RC_ASSERT(rewritten("the " + ordinal + " floor") ==
              "the " + digits + ordinal.substr(ordinal.size() - 2) + " floor");
  }));
}

TEST(Numerals, BringsDosesAndMoneyBackFromWords) {
  EXPECT_TRUE(test::seeded_check([] {
    const Accent accent = any_accent();
    const std::int64_t whole = from_to(0, 3) == 0 ? 0 : any_whole(6);
    RC_PRE(whole == 0 || whole % 1000 != 0);  // "one thousand point three" may be two numbers
    const std::string decimals = any_digits(0, 2) + std::to_string(from_to(1, 9));
    const std::string words = (whole == 0 ? either("", "zero") : spelled(whole, accent)) + " point " +
                              digit_by_digit(decimals, " ", either("oh", "zero"));
    const std::string dose = grouped(whole) + "." + decimals;
    for (const std::string& way :
         {words + " milligrams", dose + "mg", std::to_string(whole) + "." + decimals + " mg"}) {
      RC_ASSERT(rewritten("give " + way + ".") == "give " + dose + " mg.");
    }
    const std::int64_t dollars = any_whole(9);
    const int cents = from_to(2, 99);
    RC_ASSERT(rewritten(spelled(dollars, accent) + " dollars " + either("and ", "") + spelled(cents, accent) +
                        " cents") == "$" + grouped(dollars) + "." + two_digits(cents));
  }));
}

TEST(Numerals, BringsTimesAndDatesBackFromWords) {
  EXPECT_TRUE(test::seeded_check([] {
    const Accent accent = any_accent();
    const int hour = from_to(1, 12);
    const int minute = from_to(1, 59);
    RC_ASSERT(rewritten(small_name(hour) + " " + second_half(minute, accent) + either(" p m", " PM")) ==
              std::to_string(hour) + ":" + two_digits(minute) + " p.m.");
    const int day = from_to(1, 31);
    const int century = from_to(17, 20);
    const int year = from_to(1, 99);
    RC_ASSERT(rewritten("June " + as_ordinal(spelled(day, accent)) + either(", ", " ") + small_name(century) + " " +
                        second_half(year, accent)) ==
              "June " + std::to_string(day) + ", " + std::to_string(century) + two_digits(year));
  }));
}

TEST(Numerals, BringsDigitStringsBackFromWords) {
  EXPECT_TRUE(test::seeded_check([] {
    const std::string digits = any_digits(3, 20);
    const std::string joint = *rc::gen::element<std::string>(" ", ", ", "-", " _ ");
    RC_PRE(std::string("123456789 987654321").find(digits) == std::string::npos);  // which may be counting
    const std::string zero = joint == " " ? either("oh", "zero") : "zero";
    RC_ASSERT(rewritten("it was " + digit_by_digit(digits, joint, zero) + ".") == "it was " + digits + ".");
    std::string figures(1, digits[0]);
    for (const char digit : digits.substr(1)) figures.append(joint) += digit;
    RC_ASSERT(rewritten("it was " + figures + ".") == "it was " + digits + ".");
  }));
}

TEST(Numerals, NeverJoinsACountToAStrength) {
  for (int count = 1; count <= 12; ++count) {
    for (int strength = 1; strength < 1000; strength += strength < 130 ? 1 : 35) {
      const std::string words = small_name(count) + " " + spelled(strength, {" ", " and "});
      const std::string heard = "she has " + words + " milligram tablets";
      std::vector<Warning> warnings;
      const std::string text = text_of(with_numerals(spoken(heard), &warnings));
      const bool may_be_one = count <= 8 && strength >= 25 && strength <= 75 && strength % 25 == 0;
      ASSERT_EQ(text, may_be_one && !warnings.empty()
                          ? heard
                          : "she has " + small_name(count) + " " + std::to_string(strength) + " mg tablets");
    }
  }
}

TEST(Numerals, LeavesWhatMayBeOneNumberOrTwoAndSaysSo) {
  for (const char* heard :
       {"epinephrine one thousand point three milligrams", "heparin five thousand eight hourly",
        "amoxicillin five hundred thirty capsules", "tramadol fifty two tablets at night", "Lasix forty one daily",
        "three twenty five milligram tablets", "six fifteen milligrams", "amoxicillin five hundred seven days"}) {
    std::vector<Warning> warnings;
    EXPECT_EQ(text_of(with_numerals(spoken(heard), &warnings)), heard);
    ASSERT_EQ(warnings.size(), 1U) << heard;
    EXPECT_EQ(warnings[0].code, "ambiguous_number");
  }
}

TEST(Numerals, TakesAShortPauseInADoseForADoubt) {
  std::vector<Word> words = spoken("take twenty five milligrams");
  words[1].end -= 0.2;
  EXPECT_EQ(text_of(with_numerals(words)), "take twenty five milligrams");
  words = spoken("three twenty five milligrams");
  words[0].end -= 0.2;
  EXPECT_EQ(text_of(with_numerals(words)), "three twenty five milligrams");
}

TEST(Numerals, GivesEachNewWordTheTimeOfItsParts) {
  std::vector<Word> words = spoken("five hundred milligrams 20mg");
  words[1].confidence = 0.5;
  words[3].line_breaks = 1;
  for (Word& word : words) word.channel = 1;
  const std::vector<Word> expected = {
      {"500", 0, 0.5, 0.5, 1},
      {"mg", 0.5, 0.75, 1, 1},
      {.text = "20", .start = 0.75, .end = 0.875, .confidence = 1, .channel = 1, .line_breaks = 1},
      {"mg", 0.875, 1, 1, 1}};
  EXPECT_TRUE(with_numerals(words) == expected);
}

TEST(Numerals, JoinsNothingAcrossALineOrALongSilence) {
  std::vector<Word> words = spoken("five hundred");
  words[1].line_breaks = 1;
  EXPECT_EQ(text_of(with_numerals(words)), "5 hundred");
  EXPECT_EQ(rewritten("four one one _ _ _ two two two"), "411 222");
}

TEST(Numerals, KeepsTimesInOrderAndSettlesAtOnceInAnyJumble) {
  std::vector<std::string> pieces;
  for (const Case& row : table()) {
    for (const Word& word : spoken(row.heard)) pieces.push_back(word.text + " ");
  }
  EXPECT_TRUE(test::seeded_check([&] {
    const std::vector<Word> words = spoken("So " + test::pick_pieces(pieces, 40));
    const std::vector<Word> result = with_numerals(words);
    RC_ASSERT(text_of(with_numerals(result)) == text_of(result));
    RC_ASSERT(result.front().start == words.front().start && result.back().end == words.back().end);
    double time = 0;
    for (const Word& word : result) {
      RC_ASSERT(!word.text.empty() && word.text.find(' ') == std::string::npos);
      RC_ASSERT(time <= word.start && word.start < word.end);
      time = word.end;
    }
  }));
}

TEST(Numerals, ReadsAbsurdRunsWithoutOverflow) {
  const auto repeated = [](const std::string& text, int count) {
    std::string all;
    for (; count > 0; --count) all += text;
    return all;
  };
  EXPECT_EQ(rewritten(repeated("nine ", 5000)), repeated("9", 5000));
  EXPECT_EQ(rewritten(repeated("9", 5000) + "mg"), repeated("9", 5000) + " mg");
  EXPECT_EQ(rewritten("nine" + repeated(" trillion", 5000)), "9" + repeated(" trillion", 5000));
  EXPECT_EQ(rewritten("point " + repeated("nine ", 5000)), "0." + repeated("9", 5000));
  EXPECT_EQ(rewritten(""), "");
}

}  // namespace
}  // namespace voxmill::numerals_test
