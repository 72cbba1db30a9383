#include "fit/refit.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "backends/cpu/cpu_backend.h"
#include "support/temp_folder.h"
#include "support/tiny_checkpoint.h"

namespace voxmill::fit {
namespace {

// Notes of random pitch and length.
std::vector<float> tune(unsigned seed, int seconds = 8) {
  std::mt19937 bits(seed);
  std::vector<float> samples;
  while (std::ssize(samples) < seconds * 16000L) {
    const float step = 0.1F * static_cast<float>(1 + bits() % 6);
    for (auto left = 1000 + bits() % 3000; left > 0; --left)
      samples.push_back(0.1F * std::sin(step * static_cast<float>(left)));
  }
  return samples;
}

std::vector<float> hiss(unsigned seed, std::size_t seconds = 8) {
  std::vector<float> samples(seconds * 16000);
  std::ranges::generate(samples,
                        [bits = std::mt19937(seed)]() mutable { return static_cast<float>(bits() % 200) / 100 - 1; });
  return samples;
}

Chunks hisses(unsigned first, unsigned end) {
  Chunks chunks;
  while (first < end) chunks.push_back(hiss(first++));
  return chunks;
}

class RefitTest : public testing::TestWithParam<const char*> {
 protected:
  RefitTest() {
    test::write_tiny_checkpoint(folder_.path(), GetParam());
    make_ = open_checkpoint(folder_.path(), host_device());
    published_ = make_({});
  }

  Survey survey() const {
    return {published_->as<SpeechModel>(), hisses(0, 16), hisses(16, 24), [](double) {}};
  }

  // In the order of the chunks.
  std::vector<Recognized> recognize(const FittedForm* form, const Chunks& chunks, bool skips_fit = false) const {
    const NetworkMaker make = open_checkpoint(folder_.path(), host_device(), form);
    const auto network = make({});
    const auto backend = make_cpu_backend(network->program(), PackedWeights(network->program()), chosen_kernels());
    ThreadTeam team;
    const auto executor = backend->make_executor(team, {});
    const auto recognizer = network->as<SpeechModel>().make_recognizer(*executor);
    std::vector<ChunkRequest> requests;
    for (const std::vector<float>& chunk : chunks)
      requests.push_back({requests.size(), chunk, {.skips_fit = skips_fit}});
    recognizer->encode(requests);
    std::vector<Recognized> results = recognizer->search();
    std::ranges::sort(results, {}, &Recognized::ticket);
    return results;
  }

  test::TempFolder folder_;
  NetworkMaker make_;
  std::shared_ptr<const Network> published_;
};

INSTANTIATE_TEST_SUITE_P(Heads, RefitTest, testing::Values("tdt", "ctc"));

TEST_P(RefitTest, AnyMixOfChunksGivesEachWhatItGetsAlone) {
  const Survey found = survey();
  const std::vector<int> widths = found.widths_within(0.6);
  EXPECT_NEAR(found.share_of(widths), 0.5, 0.1);
  const FittedForm form = refit(found, widths, [](double) {});
  const Chunks chunks{hiss(30, 5), tune(31, 2), {}, hiss(32, 7), tune(33, 4), hiss(34, 9), hiss(35, 3)};
  const std::vector<Recognized> published = recognize(nullptr, chunks);

  const std::vector<Recognized> together = recognize(&form, chunks);
  EXPECT_EQ(std::ranges::count(together, EncoderUsed::fitted, &Recognized::encoder), 4);
  for (std::size_t at = 0; at < chunks.size(); ++at) {
    EXPECT_EQ(together[at].words, recognize(&form, {chunks[at]})[0].words);
    if (together[at].encoder == EncoderUsed::fitted) continue;
    EXPECT_EQ(together[at].words, published[at].words);
  }
}

TEST_P(RefitTest, TheGuardKeepsLikeSoundAndTurnsAwayAFewSecondsOfAnother) {
  const Survey found = survey();
  const FittedForm form = refit(found, found.widths_within(0.7), [](double) {});
  std::vector<float> interrupted = hiss(41, 20);
  std::ranges::copy(tune(42, 4), interrupted.begin() + 100'000);
  const std::vector<Recognized> results = recognize(&form, {hiss(40), interrupted});
  EXPECT_EQ(results[0].encoder, EncoderUsed::fitted);
  EXPECT_EQ(results[1].encoder, EncoderUsed::published);
  EXPECT_EQ(recognize(&form, {hiss(40)}, true)[0].words, recognize(nullptr, {hiss(40)})[0].words);
}

TEST(Novelty, IsThatOfTheWorstFewSecondsAndNotOfOneRow) {
  std::vector<float> rows(300, 1);
  rows[7] = 100;
  EXPECT_LT(novelty_of(rows, 1), 1.2);
  std::fill_n(rows.begin() + 260, 40, 3);
  EXPECT_NEAR(novelty_of(rows, 1), 3, 1e-6);
}

}  // namespace
}  // namespace voxmill::fit
