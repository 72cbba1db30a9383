#include <nlohmann/json.hpp>

#include "backends/cpu/cpu_backend.h"
#include "backends/reference/reference_backend.h"
#include "models/catalog.h"
#include "models/parakeet/ctc_recognizer.h"
#include "support/errors.h"
#include "support/sounds.h"
#include "support/temp_folder.h"
#include "support/tiny_checkpoint.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

using test::FailsWith;
using test::Sound;

class Parakeet : public testing::Test {
 protected:
  Parakeet() { test::write_tiny_checkpoint(folder_.path()); }

  static std::vector<std::vector<Word>> recognize(const SpeechModel& model, const Backend& backend,
                                                  const std::vector<std::span<const float>>& chunks) {
    ThreadTeam team;
    const auto executor = backend.make_executor(team, {});
    const auto recognizer = model.make_recognizer(*executor);
    std::vector<ChunkRequest> requests;
    requests.reserve(chunks.size());
    for (const std::span<const float> samples : chunks) requests.push_back({requests.size(), samples});
    recognizer->encode(requests);
    std::vector<std::vector<Word>> words(chunks.size());
    for (const Recognized& result : recognizer->search()) words.at(result.ticket) = result.words;
    return words;
  }

  test::TempFolder folder_;
};

TEST_F(Parakeet, TheCpuInFloat32SaysWhatTheReferenceSays) {
  const Checkpoint weights(folder_.path());
  const auto model = build_model(describe_checkpoint(folder_.path()), &weights);
  const Program& program = model->program();
  AtomicFile file(folder_ / "packed");
  write_packed_weights(program, Precision::float32, {}, file, {});
  file.commit();
  const auto cpu =
      make_cpu_backend(program, {program, Precision::float32, Safetensors(folder_ / "packed")}, chosen_kernels());

  const std::vector<float> samples = Sound(0.01F).talk(3).samples;
  const std::span<const float> all = samples;
  const std::vector chunks = {all, all.first(319), all.last(20001), all.first(320)};
  const auto expected = recognize(model->as<SpeechModel>(), *make_reference_backend(program), chunks);
  const auto found = recognize(model->as<SpeechModel>(), *cpu, chunks);
  ASSERT_GT(expected[0].size(), 3U);
  EXPECT_TRUE(expected[1].empty()) << "one frame cannot be normalised";
  for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    ASSERT_EQ(text_of(found[chunk]), text_of(expected[chunk]));
    for (std::size_t word = 0; word < found[chunk].size(); ++word) {
      EXPECT_EQ(found[chunk][word].start, expected[chunk][word].start);
      EXPECT_NEAR(found[chunk][word].confidence, expected[chunk][word].confidence, 1e-3);
    }
  }
}

TEST_F(Parakeet, ASettingThatCannotBeRunIsRefusedByName) {
  const nlohmann::json good = nlohmann::json::parse(test::read_file(folder_ / kCheckpointConfig));
  const std::pair<std::string, nlohmann::json> changes[] = {
      {"/model_type", "wav2vec2"},
      {"/blank_token_id", 53},
      {"/vocab_size", 99},
      {"/durations", nlohmann::json::array()},
      {"/encoder_config/hidden_size", 41},
      {"/encoder_config/num_hidden_layers", 1e12},
      {"/encoder_config/intermediate_size", "72"},
      {"/encoder_config/conv_kernel_size", 4},
      {"/encoder_config/subsampling_factor", 4},
  };
  for (const auto& [path, value] : changes) {
    nlohmann::json config = good;
    const nlohmann::json::json_pointer pointer(path);
    config[pointer] = value;
    folder_.write(kCheckpointConfig, config.dump());
    EXPECT_THAT([&] { build_model(describe_checkpoint(folder_.path()), nullptr); },
                FailsWith(ErrorCode::bad_model, pointer.back()));
  }
}

TEST(ParakeetCtc, ABlankPartsEqualTokensAndARunIsOne) {
  const std::string pieces[] = {"\u2581o", "f", ""};
  const Choice choices[] = {{2, 0}, {0, -3}, {0, -1}, {1, 0}, {2, -9}, {1, 0}, {1, -9}, {2, 0}, {0, -2}};
  parakeet::Hypothesis hypothesis{.rows = 9, .row_seconds = 1, .seconds = 8.5};
  parakeet::merge_choices(choices, 2, hypothesis);
  EXPECT_THAT(hypothesis.result(pieces).words,
              testing::ElementsAre(Word{"off", 1, 7, std::exp(-1.0F)}, Word{"o", 8, 8.5, std::exp(-2.0F)}));
}

TEST(ParakeetWords, PunctuationJoinsItsWordAndTakesNoTime) {
  const std::string pieces[] = {"", "\u2581Hel", "lo", ".", "\u2581", "7"};
  const parakeet::Token tokens[] = {{0, 0, 1, -9}, {1, 1, 2, 0}, {2, 2, 3, -1}, {3, 6, 7, -9},
                                    {4, 7, 8, 0},  {5, 8, 9, 0}, {4, 9, 10, 0}};
  EXPECT_THAT(parakeet::words_of(tokens, pieces),
              testing::ElementsAre(Word{"Hello.", 1, 3, std::exp(-1.0F)}, Word{"7", 7, 9, 1}));
}

// Each piece is a token that starts at its row. "_" starts a word, and "?" is the unknown token.
std::string written(const std::vector<std::pair<std::string, int>>& heard) {
  std::vector<std::string> pieces;
  std::vector<parakeet::Token> tokens;
  for (const auto& [piece, row] : heard) {
    tokens.push_back({static_cast<int>(pieces.size()), 0.08 * row, 0.08 * row, 0});
    pieces.push_back(piece == "?" ? "" : piece.starts_with('_') ? "\u2581" + piece.substr(1) : piece);
  }
  return text_of(parakeet::words_of(tokens, pieces));
}

TEST(ParakeetWords, ALoopIsOneWordAndATrueRepeatStays) {
  EXPECT_EQ(written({{"_six", 0}, {"_six", 4}, {"_six", 4}, {"_six", 4}, {"_six", 5}, {"_five", 9}}), "six six five");
  EXPECT_EQ(written({{"_two", 0}, {"_two", 1}, {"_two", 2}, {"_two", 3}, {".", 4}}), "two.");
  EXPECT_EQ(written({{"_thank", 0}, {"_you", 0}, {"_thank", 0}, {"_you", 0}, {"_thank", 1}, {"_you", 1}}), "thank you");
  EXPECT_EQ(written({{"_two", 0}, {"_nine", 5}, {"_two", 10}, {"_two", 10}, {"_nine", 15}}), "two nine two nine");
  EXPECT_EQ(written({{"_two", 0}, {"_two", 2}, {"_two", 4}, {"_two", 6}}), "two two two two");
}

TEST(ParakeetWords, AnUnknownTokenDropsNoLetter) {
  const auto spelled = [](std::initializer_list<const char*> pieces) {
    std::vector<std::pair<std::string, int>> heard;
    for (const char* piece : pieces) heard.emplace_back(piece, 5 * heard.size());
    return written(heard);
  };
  EXPECT_EQ(spelled({"_καιρό", "?", "_προ", "?", "ποθέτει", "_τη", "?", "."}), "καιρός προϋποθέτει της.");
  EXPECT_EQ(spelled({"_αθήνα", "_σ", "_είναι", "_σ", "'", "_αυτό"}), "αθήνας είναι σ' αυτό");
  EXPECT_EQ(spelled({"_вс", "?", "_сч", "?", "т", "_", "?", "орк"}), "всё счёт Йорк");
  EXPECT_EQ(spelled({"_", "?", "Нов", "ый", "_мир", "?", "."}), "«Новый мир».");
  EXPECT_EQ(spelled({"_", "?", "Bucure", "?", "ti", "?"}), "Bucure\uFFFDti");
}

}  // namespace
}  // namespace voxmill
