#include "models/terms/term_search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "support/seeded_check.h"

namespace voxmill {
namespace {

constexpr TermBias kBias{.bonus_per_letter = 1, .most_bonus = 10, .own_weight = 2, .most_token_cost = 6};

// The tokens that may come at each step, the model's own first. A blank is empty.
using Lattice = std::vector<std::vector<std::pair<std::string, float>>>;

PhraseLists lists_of(const std::vector<std::string>& keys) {
  PhraseLists lists;
  std::vector<Phrases::Entry> entries;
  for (const std::string& key : keys) {
    entries.push_back({key, key});
    // Several lists must count as one.
    if (entries.size() == 2 || &key == &keys.back())
      lists.push_back(std::make_shared<Phrases>(std::exchange(entries, {}), 0));
  }
  return lists;
}

std::string searched(const Lattice& lattice, const std::vector<std::string>& keys) {
  TermSearch search(lists_of(keys), kBias);
  std::vector<std::string> texts(1);
  for (const auto& tokens : lattice) {
    std::vector<Choice> choices;
    choices.reserve(tokens.size());
    for (const auto& token : tokens) choices.push_back({static_cast<int>(choices.size()), token.second});
    for (int path = 0; path < std::ssize(texts); ++path) {
      search.offer(path, choices[0], choices, [&](int token) { return tokens[token].first; });
    }
    const auto moves = search.advance();
    search.rearrange(texts);
    EXPECT_LE(moves.size(), TermSearch::kMostPaths);
    for (std::size_t path = 0; path < moves.size(); ++path) texts[path] += tokens[moves[path].token.index].first;
  }
  for (int path = 0; path < std::ssize(texts); ++path) search.offer_end(path);
  const auto moves = search.advance();
  EXPECT_EQ(moves.size(), 1);
  return texts[moves[0].parent];
}

TEST(TermSearch, MendsAWholeTermInAnyCaseAndNoPartOfOne) {
  const Lattice lattice = {{{" Mr", 0}}, {{" Sol", -0.2}, {" Soa", -4}}, {{"", 0}}, {{"mes", 0}}, {{",", 0}},
                           {{" sat", 0}}};
  EXPECT_EQ(searched(lattice, {}), " Mr Solmes, sat");
  EXPECT_EQ(searched(lattice, {"x", "y", "soames"}), " Mr Soames, sat");
  EXPECT_EQ(searched(lattice, {"soames sat"}), " Mr Soames, sat");
  EXPECT_EQ(searched(lattice, {"soa mes"}), " Mr Soames, sat");
  EXPECT_EQ(searched(lattice, {"soap", "soam", "oames", "soames stood", "soames sat down"}), " Mr Solmes, sat");
}

TEST(TermSearch, ATermMustEarnItsCost) {
  const auto with_cost = [](float own, float forced) { return Lattice{{{" Don", own}, {" Dan", forced}}}; };
  EXPECT_EQ(searched(with_cost(0, -2.9), {"dan"}), " Dan");
  EXPECT_EQ(searched(with_cost(0, -3.1), {"dan"}), " Don");
  EXPECT_EQ(searched(with_cost(-0.5, -3.9), {"dan"}), " Dan");
  EXPECT_EQ(searched({{{" quinidine", 0}, {" quinine", -6.5}}}, {"quinine"}), " quinidine");
}

TEST(TermSearch, NoTermBeginsInSilenceOrSkipsSound) {
  EXPECT_EQ(searched({{{"", -0.7}, {" metformin", -0.8}}}, {"metformin"}), "");
  const Lattice longer = {{{" pridnis", -0.1}, {" prednis", -1}}, {{"ol", -0.5}, {"", -1}}, {{"one", 0}}};
  EXPECT_EQ(searched(longer, {"prednisone"}), " pridnisolone");
  EXPECT_EQ(searched(longer, {"prednisone", "prednisolone"}), " prednisolone");
}

TEST(TermSearch, ATermThatTheModelSpellsStays) {
  const Lattice lattice = {{{" vin", 0}}, {{"blas", -0.6}, {"cris", -0.9}}, {{"", 0}}, {{"tine", 0}}};
  EXPECT_EQ(searched(lattice, {"vincristine"}), " vincristine");
  EXPECT_EQ(searched(lattice, {"vincristine", "vinblastine"}), " vinblastine");
}

TEST(TermSearch, FindsTermsInScriptsWithoutSpacesAcrossPartsOfCharacters) {
  const Lattice lattice = {{{"私は", 0}}, {{"\xE6\x9D", 0}}, {{"\xAF", -0.5}, {"\xB1", -2}}, {{"京", 0}}, {{"へ", 0}}};
  EXPECT_EQ(searched(lattice, {"東京"}), "私は東京へ");
  EXPECT_EQ(searched(lattice, {"東北"}), "私は杯京へ");
}

TEST(TermSearch, AListAddsOnlyItsTermsAndLosesNone) {
  int changed = 0;
  EXPECT_TRUE(test::seeded_check([&] {
    // Each word is two tokens, so words keep their places.
    Lattice lattice(2 * *rc::gen::inRange<std::size_t>(1, 12));
    for (std::size_t at = 0; at < lattice.size(); ++at) {
      const int first = *rc::gen::inRange(0, 3);
      for (int rank = 0; rank < 3; ++rank) {
        lattice[at].emplace_back((at % 2 == 0 ? " " : "") + std::string(2, "abc"[(first + rank) % 3]), -0.3 - 2 * rank);
      }
    }
    const std::vector<std::string> terms = {"aabb", "bbcc", "cccc"};
    const std::string plain = searched(lattice, {});
    const std::string biased = searched(lattice, terms);
    RC_ASSERT(plain.size() == biased.size());
    changed += plain != biased ? 1 : 0;
    for (std::size_t at = 1; at < plain.size(); at += 5) {
      if (plain.substr(at, 4) == biased.substr(at, 4)) continue;
      RC_ASSERT(std::ranges::count(terms, biased.substr(at, 4)) == 1);
      RC_ASSERT(std::ranges::count(terms, plain.substr(at, 4)) == 0);
    }
  }));
  EXPECT_GT(changed, 100);
}

}  // namespace
}  // namespace voxmill
