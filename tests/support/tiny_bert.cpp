#include <nlohmann/json.hpp>

#include "support/random_weights.h"
#include "support/tiny_checkpoint.h"

namespace voxmill::test {

void write_tiny_bert(const std::filesystem::path& folder) {
  constexpr int kSize = 48;
  constexpr int kHidden = 72;
  constexpr int kPositions = 128;
  constexpr int kLayers = 2;
  std::vector<std::string> pieces{"[PAD]", "[UNK]", "[CLS]", "[SEP]", ".", ",", "'", "’", "Ann", "##ie", "é", "中"};
  for (char letter = 'a'; letter <= 'z'; ++letter)
    pieces.insert(pieces.end(), {std::string(1, letter), std::string("##") + letter});

  std::filesystem::create_directories(folder);
  std::ofstream vocabulary(folder / "vocab.txt");
  for (const std::string& piece : pieces) vocabulary << piece << '\n';
  std::ofstream(folder / "tokenizer_config.json") << R"({"do_lower_case": false})";
  std::ofstream(folder / "config.json") << nlohmann::json{
      {"model_type", "bert"},         {"hidden_size", kSize},
      {"num_hidden_layers", kLayers}, {"num_attention_heads", 3},
      {"intermediate_size", kHidden}, {"max_position_embeddings", kPositions},
      {"vocab_size", pieces.size()},  {"type_vocab_size", 2},
      {"layer_norm_eps", 1e-12},      {"id2label", {{"0", "O"}, {"1", "B-PER"}, {"2", "I-PER"}}}};

  RandomWeights weights;
  weights.add("bert.embeddings.word_embeddings.weight", {std::ssize(pieces), kSize}, 0, 0.1F);
  weights.add("bert.embeddings.position_embeddings.weight", {kPositions, kSize}, 0, 0.1F);
  weights.add("bert.embeddings.token_type_embeddings.weight", {2, kSize}, 0, 0.1F);
  weights.norm("bert.embeddings.LayerNorm", kSize);
  for (int index = 0; index < kLayers; ++index) {
    const std::string layer = "bert.encoder.layer." + std::to_string(index) + '.';
    for (const char* name : {"self.query", "self.key", "self.value", "output.dense"})
      weights.layer(layer + "attention." + name, {kSize, kSize});
    weights.norm(layer + "attention.output.LayerNorm", kSize);
    weights.layer(layer + "intermediate.dense", {kHidden, kSize});
    weights.layer(layer + "output.dense", {kSize, kHidden});
    weights.norm(layer + "output.LayerNorm", kSize);
  }
  weights.head("classifier", {3, kSize}, 2);
  weights.save(folder / "model.safetensors");
}

}  // namespace voxmill::test
