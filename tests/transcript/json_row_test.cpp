#include "transcript/json_row.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "support/seeded_check.h"

namespace voxmill {
namespace {

using nlohmann::json;

TEST(JsonRow, HasItsKeysInOrderAndThreeDecimals) {
  const Transcript transcript{
      .duration = 2,
      .model = "a/b@c:int8",
      .words = {{"Say", 0.08, 0.4, 1.0F}, {R"("hi".)", 0.4, 1.23456, 0.98765F}},
      .warnings = {{.code = "truncated", .message = "cut", .start = 2, .channel = 0}, {"odd", "hm"}}};
  EXPECT_EQ(json_row({.audio_filepath = "é.wav", .other_keys = {{"id", "7"}}}, transcript),
            R"({"audio_filepath":"é.wav","duration":2.000,"model":"a/b@c:int8","language":null,"text":"Say \"hi\".",)"
            R"("words":[{"word":"Say","start":0.080,"end":0.400,"confidence":1.000,"channel":0},)"
            R"({"word":"\"hi\".","start":0.400,"end":1.235,"confidence":0.988,"channel":0}],)"
            R"("segments":[{"start":0.080,"end":1.235,"text":"Say \"hi\".","channel":0}],)"
            R"("warnings":[{"code":"truncated","message":"cut","start":2.000,"channel":0},)"
            R"({"code":"odd","message":"hm","channel":null}],"id":7})");
}

TEST(JsonRow, OfAFailureHasTheErrorInPlaceOfTheResult) {
  EXPECT_EQ(json_row({.other_keys = {{"text", R"("hi")"}}}, Error(ErrorCode::not_found, "gone")),
            R"({"audio_filepath":null,"error":{"code":"not_found","message":"gone"},"reference_text":"hi"})");
}

TEST(JsonRow, PrefersTheModelsLanguageToTheStatedOne) {
  const RowOrigin origin{.language = "de"};
  EXPECT_EQ(json::parse(json_row(origin, Transcript{}))["language"], "de");
  EXPECT_EQ(json::parse(json_row(origin, Transcript{.language = "fr"}))["language"], "fr");
}

TEST(JsonRow, LosesNoKeyThatClashesWithItsOwn) {
  const RowOrigin origin{
      .other_keys = {{"text", "1"}, {"reference_text", "2"}, {"segments", "3"}, {"error", "4"}, {"words_of", "5"}}};
  const json row = json::parse(json_row(origin, Transcript{}));
  EXPECT_EQ(row["text"], "");
  EXPECT_EQ(row["reference_text"], 1);
  EXPECT_EQ(row["reference_reference_text"], 2);
  EXPECT_EQ(row["reference_segments"], 3);
  EXPECT_EQ(row["reference_error"], 4);
  EXPECT_EQ(row["words_of"], 5);
  EXPECT_FALSE(row.contains("error"));
}

TEST(JsonRow, EscapesWhatTerminalsAndLineReadersObey) {
  const std::string name = "\x1b\x7f\u009b\u0085\u2028\u2029\u00a0";
  const std::string row = json_row({.audio_filepath = name}, Transcript{});
  EXPECT_NE(row.find("\\u001b\\u007f\\u009b\\u0085\\u2028\\u2029\u00a0"), std::string::npos);
  EXPECT_EQ(json::parse(row)["audio_filepath"], name);
}

TEST(JsonRow, ParsesWithANumberThatIsNotFinite) {
  const Transcript transcript{.words = {{.text = "a", .confidence = std::numeric_limits<float>::quiet_NaN()}}};
  EXPECT_TRUE(json::parse(json_row({}, transcript))["words"][0]["confidence"].is_null());
}

TEST(JsonRow, IsOneLineOfJsonForAnyBytes) {
  EXPECT_TRUE(test::seeded_check([] {
    const std::string bytes = test::pick_pieces(
        {"a", "\"", "\\", "\n", std::string(1, '\0'), "\xc2", "\x9b", "\xe2\x80", "\xa8", "\xff", "語"}, 8);
    const std::string row =
        json_row({.audio_filepath = bytes, .other_keys = {{bytes, "1"}}}, Transcript{.words = {{bytes}}});
    RC_ASSERT(json::accept(row));  // which refuses bytes that are not UTF-8
    RC_ASSERT(std::none_of(row.begin(), row.end(), [](unsigned char byte) { return byte < ' '; }));
  }));
}

}  // namespace
}  // namespace voxmill
