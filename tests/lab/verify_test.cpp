#include "lab/verify.h"

#include <gmock/gmock.h>

#include <map>

#include "backends/cpu/cpu_backend.h"
#include "kernels/instruction_sets.h"
#include "lab/layer_meter.h"
#include "lab/uncached.h"
#include "layer_recorder.h"
#include "support/sounds.h"
#include "support/temp_folder.h"
#include "support/tiny_checkpoint.h"

namespace voxmill {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const kernels::Kernels& sound_kernels() { return *kernels::best_kernels(); }

class Verify : public testing::Test {
 protected:
  Verify() { test::write_tiny_checkpoint(folder_.path()); }

  Verification verified(const kernels::Kernels& kernels, Precision precision, const VerifyOptions& options = {}) {
    return verify(load_uncached(folder_.path(), precision, CpuDevice(&kernels)), folder_.path(), speech_probe(samples_),
                  options);
  }

  std::string first_failure(const kernels::Kernels& kernels, Precision precision) {
    const Verification result = verified(kernels, precision);
    EXPECT_FALSE(result.failures.empty());
    return result.first_failed_layer() != nullptr ? result.first_failed_layer()->name : "none";
  }

  // The float32 kernels stand for another engine.
  std::map<std::string, Activations> activations() {
    const LoadedModel loaded = load_uncached(folder_.path(), Precision::float32);
    ThreadTeam team;
    const std::unique_ptr<Executor> executor = loaded.backend->make_executor(team, {});
    LayerRecorder recorder(loaded.network->program(), {executor.get()});
    recognize(loaded.network->as<SpeechModel>(), recorder, {&samples_, 1}, {}, 1);
    return recorder.layers;
  }

  Verification verified_against(std::map<std::string, Activations> layers) {
    layers["samples"].values = samples_;
    std::vector<TensorEntry> entries;
    std::string bytes;
    for (const auto& [name, rows] : layers) {
      const std::size_t size = rows.values.size() * sizeof(float);
      entries.push_back({name, "F32", {std::ssize(rows.values) / rows.columns, rows.columns}, size});
      bytes.append(reinterpret_cast<const char*>(rows.values.data()), size);
    }
    const ActivationDump dump(folder_.write("dump", safetensors_header(entries, {}) + bytes));
    return verified(sound_kernels(), Precision::int8, {.dump = &dump});
  }

  test::TempFolder folder_;
  std::vector<float> samples_ = test::Sound(0.01F).talk(2).samples;
};

TEST_F(Verify, NamesTheLayerOfASlightlyWrongKernelEvenAmongInt8Products) {
  kernels::Kernels broken = sound_kernels();
  broken.depthwise_conv1d = [](ConstMatrix sequence, ConstMatrix taps, const float* bias, int first, Matrix output) {
    sound_kernels().depthwise_conv1d(sequence, taps, bias, first, output);
    for (int row = 0; row < output.rows; ++row) output[row][0] *= 1.01F;
  };
  const Verification result = verified(broken, Precision::int8);
  std::vector<std::string> failed;
  for (const LayerCheck& layer : result.layers) {
    if (!layer.passed()) failed.push_back(layer.name);
  }
  EXPECT_THAT(failed, ElementsAre("encoder.layers.0.conv.depthwise_conv", "encoder.layers.1.conv.depthwise_conv"));
  EXPECT_THAT(result.failures, ElementsAre(HasSubstr("encoder.layers.0.conv.depthwise_conv")));
}

TEST_F(Verify, NamesAProductWhoseResidualWouldHideItsFault) {
  kernels::Kernels broken = sound_kernels();
  broken.linear_int8 = [](kernels::QuantizedRows input, kernels::Int8Weights weights, const Epilogue& epilogue,
                          Matrix output, kernels::BlockRange blocks, const KernelVariant& variant) {
    Epilogue wrong = epilogue;
    if (wrong.residual.data != nullptr) wrong.scale *= 0.8F;
    sound_kernels().linear_int8(input, weights, wrong, output, blocks, variant);
  };
  EXPECT_EQ(first_failure(broken, Precision::int8), "encoder.layers.0.feed_forward1.linear2");
}

TEST_F(Verify, NamesAWrongChoiceAndFailsItsTokensInFloat32) {
  kernels::Kernels broken = sound_kernels();
  broken.select = [](const float* logits, int count) {
    return Choice{0, sound_kernels().select(logits, count).log_probability};
  };
  EXPECT_THAT(verified(broken, Precision::float32).failures,
              ElementsAre(HasSubstr("joint.token"), HasSubstr("tokens differ")));
}

TEST_F(Verify, FailsAKernelThatDependsOnTheBatch) {
  kernels::Kernels broken = sound_kernels();
  broken.add_relu = [](ConstMatrix left, ConstMatrix right, Matrix output) {
    sound_kernels().add_relu(left, right, output);
    if (output.rows > 32) sound_kernels().add_relu(left.row_range(0, 1), left.row_range(1, 1), output.row_range(32, 1));
  };
  EXPECT_THAT(verified(broken, Precision::int8).failures, ElementsAre(HasSubstr("change in batches of 128")));
}

TEST_F(Verify, PassesAgainstADumpAndNamesALayerThatDiffersFromIt) {
  std::map<std::string, Activations> layers = activations();
  EXPECT_THAT(verified_against(layers).failures, IsEmpty());

  layers.at("joint.head").values.back() += 64;
  layers.erase("joint");
  const Verification result = verified_against(layers);
  EXPECT_THAT(result.failures, ElementsAre(HasSubstr("joint.head")));
  for (const LayerCheck& layer : result.layers) EXPECT_EQ(layer.against.has_value(), layer.name != "joint");
}

TEST_F(Verify, FailsAgainstADumpWithRowsThatItDidNotCompare) {
  std::map<std::string, Activations> layers = activations();
  Activations& rows = layers.at("joint");
  rows.values.resize(rows.values.size() + rows.columns);
  EXPECT_THAT(verified_against(layers).failures, Contains(HasSubstr("joint has the shape")));
}

TEST(Difference, ForgivesANearTieAndNoOtherChoice) {
  const auto decibels_for = [](float index) {
    const float logits[] = {5, 5 - 1e-6F, 4};
    const float expected[] = {0, -0.9F};
    const float found[] = {index, -0.9F};
    Difference difference;
    difference.add_choices({expected, 1, 2, 2}, {found, 1, 2, 2}, {logits, 1, 3, 3});
    return difference.decibels();
  };
  EXPECT_GT(decibels_for(1), 110);
  EXPECT_LT(decibels_for(2), 5);
  EXPECT_EQ(decibels_for(3), -Difference::kMostDecibels);
}

}  // namespace
}  // namespace voxmill
