#include <gmock/gmock.h>

#include <random>
#include <span>

#include "fit/pruning.h"

namespace voxmill::fit {
namespace {

Dense noise(Eigen::Index rows, Eigen::Index columns, unsigned seed) {
  Dense values(rows, columns);
  std::mt19937 bits(seed);
  std::normal_distribution<float> normal;
  for (float& value : std::span(values.data(), values.size())) value = normal(bits);
  return values;
}

TEST(Algebra, AProductIsEigensAtOddSizes) {
  const Dense a = noise(200, 515, 1);
  const Dense b = noise(3, 515, 2);
  EXPECT_TRUE(product(a, b).isApprox(a * transpose_of(b), 1e-5F));
  EXPECT_TRUE(product(b, a).isApprox(b * transpose_of(a), 1e-5F));
}

TEST(Algebra, AWhitenerTurnsItsCovarianceIntoTheIdentity) {
  const Dense samples = noise(531, 600, 1);
  const Dense covariance = product(samples, samples);
  const Dense whitener = whitener_of(covariance);
  EXPECT_TRUE(product(product(whitener, covariance), whitener).isIdentity(2e-3F));
}

TEST(Algebra, MomentsAreThoseOfTheCentredSamples) {
  const Dense centred = noise(5000, 210, 1);
  const Dense x = centred.array() + 100;
  const Moments moments = moments_of(x, -2 * x.leftCols(3));
  const Dense turned = transpose_of(centred);
  const Dense expected = product(turned, turned) / 5000;
  EXPECT_NEAR(moments.y_mean[2], -200, 0.2);
  EXPECT_TRUE(moments.xx.isApprox(expected, 0.01F));
  EXPECT_TRUE(moments.yx.isApprox(-2 * expected.topRows(3), 0.01F));
}

TEST(Pruning, DropsWhatIsIdleOrHasATwinBeforeWhatIsNeeded) {
  const auto samples = [](unsigned seed) {
    Dense hidden = noise(2000, 6, seed);
    hidden.col(1) *= 0.01F;
    hidden.col(4) = hidden.col(2);
    return hidden;
  };
  const Ranking ranking = rank_units(moments_of(samples(1), samples(1)).xx, Dense::Identity(6, 6), 1, 1, samples(2));
  EXPECT_EQ(ranking.units[0], 1);
  EXPECT_THAT(ranking.units[1], testing::AnyOf(2, 4));
  EXPECT_LT(ranking.errors[2], 0.1);
  EXPECT_NEAR(ranking.errors[3] - ranking.errors[2], 1, 0.1);
}

TEST(Pruning, MeasuresItsErrorsOnTheUnseenSamples) {
  Dense taught = noise(2000, 4, 1);
  taught.leftCols(2) *= 0.01F;
  const Ranking ranking = rank_units(moments_of(taught, taught).xx, Dense::Identity(4, 4), 2, 1, noise(2000, 4, 2));
  EXPECT_THAT(ranking.best(1), testing::ElementsAre(1));
  EXPECT_NEAR(ranking.errors[1], 2, 0.2);
}

}  // namespace
}  // namespace voxmill::fit
