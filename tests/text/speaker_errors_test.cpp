#include "text/scoring/speaker_errors.h"

#include <gmock/gmock.h>

#include <numeric>

#include "support/seeded_check.h"

namespace voxmill {
namespace {

TEST(SpeakerErrors, CountRightWordsUnderTheBestPairingOfSpeakers) {
  const std::vector<Turn> said{{"doctor", "Does it hurt here?"}, {"patient", "Yes, it does."}, {"doctor", "Good."}};
  const std::vector<Turn> heard{{"1", "does it hurt there yes"}, {"0", "it does"}, {"2", "good"}};
  const SpeakerErrors errors = SpeakerErrors::of(said, heard, Normalizer("en", true));
  EXPECT_EQ(std::tuple(errors.words, errors.wrong, errors.rows_with_right_count), std::tuple(7, 2, 0));
}

TEST(SpeakerErrors, TheAssignmentIsTheBestOfAllPermutations) {
  EXPECT_TRUE(test::seeded_check([] {
    std::vector<std::size_t> columns(*rc::gen::inRange(1, 6));
    std::iota(columns.begin(), columns.end(), 0);
    std::vector<std::vector<std::int64_t>> values(*rc::gen::inRange<std::size_t>(0, columns.size() + 1));
    for (auto& row : values)
      row = *rc::gen::container<std::vector<std::int64_t>>(columns.size(), rc::gen::inRange<std::int64_t>(0, 9));
    std::int64_t best = 0;
    do {
      std::int64_t sum = 0;
      for (std::size_t row = 0; row < values.size(); ++row) sum += values[row][columns[row]];
      best = std::max(best, sum);
    } while (std::next_permutation(columns.begin(), columns.end()));
    RC_ASSERT(best_assignment(values) == best);
  }));
}

}  // namespace
}  // namespace voxmill
