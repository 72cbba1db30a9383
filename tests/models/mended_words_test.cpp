#include "models/terms/mended_words.h"

#include <gtest/gtest.h>

#include "models/terms/contrasts.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

std::vector<Word> mended(const std::vector<Word>& heard, const std::vector<Word>& biased, const std::string& term) {
  const PhraseLists terms{std::make_shared<Phrases>(std::vector<Phrases::Entry>{{term, term}}, 0)};
  return with_terms_mended(heard, biased, terms, 0.75F, Times::of_heard);
}

TEST(MendedWords, RecordWhatTheyReplacedAndChangeNoOtherWord) {
  const std::vector<Word> words =
      mended({{"sell", 0, 1, 0.9F}, {"exa,", 1, 2, 0.4F}, {"a", 2, 3, 1}, {"day", 3, 4, 0.3F}},
             {{"Celexa,", 0, 1, 0.1F}, {"a", 2, 3, 1}, {"date", 3, 4, 0.4F}}, "celexa");
  EXPECT_EQ(text_of(words), "Celexa, a day");
  EXPECT_EQ(words[0].replaced, "sell exa");
  EXPECT_EQ(words[0].end, 2);
  EXPECT_EQ(words[2].replaced, "");
}

TEST(MendedWords, ReplaceNoWordThatIsSureOrTheirOpposite) {
  const auto result = [](const char* heard, float confidence, const char* term) {
    return text_of(mended({{heard, 0, 1, confidence}}, {{term, 0, 1, 0.1F}}, term));
  };
  EXPECT_EQ(result("veils", 0.8F, "vales"), "veils");
  EXPECT_EQ(result("hypotensive", 0.3F, "hypertensive"), "hypotensive");
  EXPECT_EQ(result("hipertensive", 0.3F, "hypertensive"), "hypertensive");
}

TEST(MendedWords, TakeAllOfATermAndNoDoseOrNegationBesideIt) {
  const auto result = [](const std::vector<Word>& heard, const std::vector<Word>& biased, const char* term) {
    return text_of(mended(heard, biased, term));
  };
  EXPECT_EQ(result({{"fifteen"}, {"metformen"}}, {{"fifty"}, {"metformin"}}, "metformin"), "fifteen metformin");
  EXPECT_EQ(result({{"no"}, {"metform"}}, {{"metformin"}}, "metformin"), "no metform");
  EXPECT_EQ(result({{"Marea"}, {"de"}, {"Sousa"}}, {{"Maria"}, {"de"}, {"Souza"}}, "maria de souza"), "Maria de Souza");
  EXPECT_EQ(result({{"is"}, {"Febrile"}}, {{"is"}, {"afebrile"}}, "afebrile"), "is Febrile");
}

TEST(MendedWords, RespellASureNameButSwapNoDrug) {
  const auto result = [](const char* heard, const char* term) {
    return mended({{"ask", 0, 1, 1}, {heard, 1, 2, 0.9F}}, {{"ask", 0, 1, 1}, {term, 1, 2, 0.1F}}, term)[1].text;
  };
  EXPECT_EQ(result("Creswell", "cresswell"), "cresswell");
  EXPECT_EQ(result("Novolog", "novolin"), "Novolog");
  EXPECT_EQ(result("ileum", "ilium"), "ileum");
}

TEST(Contrasts, AreWordsThatOnePartTurns) {
  for (const auto& [one, other] : {std::pair("Hypoglycemic.", "hyperglycemic"),
                                   {"febrile", "afebrile"},
                                   {"abduction", "adduction"},
                                   {"colectomy", "colostomy"},
                                   {"dysphagia", "dysphasia"},
                                   {"non-tender", "tender"},
                                   {"inversion", "eversion"},
                                   {"perineal", "Peroneal,"},
                                   {"prednisolone", "prednisone"},
                                   {"vesicles", "vesicals"}}) {
    EXPECT_TRUE(are_in_contrast(one, other) && are_in_contrast(other, one)) << one;
  }
  EXPECT_TRUE(are_in_contrast("pridnis alone", "prednisone"));
  EXPECT_FALSE(are_in_contrast("pridnis own", "prednisone"));
  EXPECT_FALSE(are_in_contrast("Amexicillin", "amoxicillin"));
  EXPECT_FALSE(are_in_contrast("heparin", "heparin"));
}

}  // namespace
}  // namespace voxmill
