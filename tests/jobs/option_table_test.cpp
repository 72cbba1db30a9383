#include <gmock/gmock.h>

#include <set>

#include "jobs/provenance.h"

namespace voxmill {
namespace {

TEST(OptionTable, EveryOptionChangesTheResumeIdentity) {
  std::set<std::uint64_t> recipes{recipe_of("model", {})};
  for (const Option& option : option_table()) {
    if (!option.set) continue;
    TranscribeOptions options;
    option.set(options, option.argument.empty() ? "true" : option.argument == "N" ? "2" : option.argument);
    EXPECT_TRUE(recipes.insert(recipe_of("model", options)).second) << option.name;
  }
}

// Output folders hold its hash.
TEST(OptionTable, TheIdentityKeepsItsBytes) {
  EXPECT_EQ(identity_of({}), "");
  EXPECT_EQ(identity_of({{.keeps_channels_apart = true, .raw = RawFormat{"mulaw", 8000, 1}},
                         {.language = "German", .beam_size = 3},
                         {.numerals = true, .redacts_numbers = true},
                         {"Ana"}}),
            "\nlanguage 2 de\nbeam-size 1 3\nnumerals 3 yes\nredact 7 numbers\nmultichannel 3 yes\nchannel-name 3 "
            "Ana\nraw 12 mulaw 8000 1");
}

}  // namespace

}  // namespace voxmill
