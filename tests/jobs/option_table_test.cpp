#include <gmock/gmock.h>

#include <set>

#include "jobs/provenance.h"
#include "support/temp_folder.h"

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

// The command line, the C API and the routes loop over the table. These two are written by hand.
TEST(OptionTable, PythonsTypesAndTheManualHaveEveryOption) {
  const std::filesystem::path root = REPOSITORY;
  for (const Option& option : option_table()) {
    if (!option.set) continue;
    EXPECT_THAT(test::read_file(root / "python/voxmill/_options.py"), testing::HasSubstr(' ' + option.name + ": "));
    EXPECT_THAT(test::read_file(root / "docs/reference/transcribe.md"), testing::HasSubstr("--" + option.hyphenated()));
  }
}

// Output folders hold its hash.
TEST(OptionTable, TheIdentityKeepsItsBytes) {
  EXPECT_EQ(identity_of({}), "");
  EXPECT_EQ(identity_of({{.keeps_channels_apart = true, .raw = RawFormat{"mulaw", 8000, 1}},
                         {.language = "German", .beam_size = 3},
                         {.numerals = true, .redaction = Redaction("numbers")},
                         {"Ana"}}),
            "\nlanguage 2 de\nbeam-size 1 3\nnumerals 3 yes\nredact 7 numbers\nmultichannel 3 yes\nchannel-name 3 "
            "Ana\nraw 12 mulaw 8000 1");
}

}  // namespace

}  // namespace voxmill
