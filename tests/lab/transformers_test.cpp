// The reference back end runs our own graphs, so only transformers can show a layer that is wrongly written.
// scripts/store-activations makes the files that these tests read.

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <random>
#include <sstream>

#include "backends/reference/reference_backend.h"
#include "lab/batch_check.h"
#include "layer_recorder.h"
#include "models/catalog.h"
#include "support/temp_folder.h"
#include "support/tiny_checkpoint.h"

namespace voxmill {
namespace {

std::vector<float> noise_at_four_levels() {
  std::minstd_rand random(1);
  std::vector<float> samples(24000);
  for (int at = 0; float& sample : samples) {
    sample = std::ldexp(static_cast<float>(random() % 2001) - 1000, -10 - 3 * (at++ / 3000 % 4));
  }
  return samples;
}

std::map<std::string, Activations> activations_of(const std::string& kind) {
  const test::TempFolder folder;
  if (kind == "bert") {
    test::write_tiny_bert(folder.path());
  } else {
    kind == "whisper" ? test::write_tiny_whisper(folder.path()) : test::write_tiny_checkpoint(folder.path(), kind);
  }
  const Checkpoint weights(folder.path());
  const auto model = build_model(describe_checkpoint(folder.path()), &weights);
  const auto backend = make_reference_backend(model->program());
  ThreadTeam team;
  const auto executor = backend->make_executor(team, {});
  LayerRecorder recorder(model->program(), {executor.get()});
  const std::vector<float> samples = noise_at_four_levels();
  const Probe probe = kind == "bert" ? text_probe("Annie’s  dog, é Rex中 c\u00ADat.")
                                     : speech_probe(samples, {.language = kind == "whisper" ? "de" : ""});
  probe.run(*model, recorder);
  return std::move(recorder.layers);
}

// Signal over error, for the rest of a stored line.
double decibels_against(std::istream& stored, std::span<const float> values) {
  constexpr std::size_t kStride = 7919;
  double signal = 0;
  double error = 1e-30;
  std::size_t at = 0;
  for (double expected = 0; stored >> expected; at += kStride) {
    signal += expected * expected;
    error += std::pow(values[at % values.size()] - expected, 2);
  }
  return stored.eof() && at > 0 ? 10 * std::log10((signal + 1e-15) / error) : 0;
}

class TinyCheckpoint : public testing::TestWithParam<std::string> {};

TEST_P(TinyCheckpoint, GivesTheActivationsOfTransformersInEveryLayer) {
  std::map<std::string, Activations> layers = activations_of(GetParam());
  std::ifstream file(STORED_ACTIVATIONS "/" + GetParam() + ".txt");
  std::string line;
  ASSERT_TRUE(std::getline(file, line));
  while (std::getline(file, line)) {
    std::istringstream stored(line);
    std::string name;
    std::size_t rows = 0;
    int columns = 0;
    stored >> name >> rows >> columns;
    const auto layer = layers.extract(name);
    ASSERT_TRUE(layer) << name;
    const std::span<const float> values = layer.mapped().values;
    ASSERT_EQ(layer.mapped().columns, columns) << name;
    ASSERT_GE(values.size(), rows * columns) << name;
    EXPECT_GE(decibels_against(stored, values.first(rows * columns)), 90) << name;
  }
  // transformers has no choice by alphabet, and the layers that time words run on the text of a later, sampled try.
  EXPECT_THAT(layers,
              testing::Each(testing::Key(testing::ContainsRegex("_in_alphabets|encoder_attn.(q_proj.gather|scores)"))));
}

INSTANTIATE_TEST_SUITE_P(, TinyCheckpoint, testing::Values("ctc", "rnnt", "tdt", "whisper", "bert"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace voxmill
