#include <nlohmann/json.hpp>

#include "support/random_weights.h"
#include "support/tiny_checkpoint.h"

namespace voxmill::test {
namespace {

constexpr std::int64_t kBins = 24;
constexpr std::int64_t kSize = 24;
constexpr std::int64_t kWide = 72;
constexpr std::int64_t kPositions = 40;
constexpr int kDecoderLayers = 2;
constexpr int kTextTokens = 256 + 26;  // each byte, then each letter after a space
constexpr const char* kSpecialTokens[] = {"endoftext", "startoftranscript", "en",          "de",       "ja",
                                          "translate", "transcribe",        "startofprev", "nospeech", "notimestamps"};
constexpr std::int64_t kVocabulary = kTextTokens + std::size(kSpecialTokens);

void add_attention(RandomWeights& weights, const std::string& name) {
  weights.norm(name + "_layer_norm", kSize);
  for (const char* part : {".q_proj", ".v_proj", ".out_proj"}) weights.layer(name + part, {kSize, kSize});
  weights.matrix(name + ".k_proj.weight", {kSize, kSize});
}

void add_layer(RandomWeights& weights, const std::string& layer) {
  add_attention(weights, layer + "self_attn");
  weights.norm(layer + "final_layer_norm", kSize);
  weights.layer(layer + "fc1", {kWide, kSize});
  weights.layer(layer + "fc2", {kSize, kWide});
}

RandomWeights random_weights() {
  RandomWeights weights;
  weights.layer("model.encoder.conv1", {kSize, kBins, 3});
  weights.layer("model.encoder.conv2", {kSize, kSize, 3});
  weights.add("model.encoder.embed_positions.weight", {1500, kSize}, 0, 0.1F);
  add_layer(weights, "model.encoder.layers.0.");
  weights.norm("model.encoder.layer_norm", kSize);
  weights.add("model.decoder.embed_positions.weight", {kPositions, kSize}, 0, 2);
  for (int index = 0; index < kDecoderLayers; ++index) {
    const std::string layer = "model.decoder.layers." + std::to_string(index) + ".";
    add_layer(weights, layer);
    add_attention(weights, layer + "encoder_attn");
  }
  weights.norm("model.decoder.layer_norm", kSize);
  weights.add("model.decoder.embed_tokens.weight", {kVocabulary, kSize}, 0, 0.5F);
  return weights;
}

nlohmann::json config() {
  return {{"model_type", "whisper"},
          {"vocab_size", kVocabulary},
          {"num_mel_bins", kBins},
          {"d_model", kSize},
          {"max_target_positions", kPositions},
          {"encoder_layers", 1},
          {"encoder_attention_heads", 1},
          {"encoder_ffn_dim", kWide},
          {"decoder_layers", kDecoderLayers},
          {"decoder_attention_heads", 2},
          {"decoder_ffn_dim", kWide}};
}

nlohmann::json generation() {
  std::vector<int> suppressed;
  for (int byte = 0; byte < 256; ++byte) {
    if (byte < 'a' || byte > 'z') suppressed.push_back(byte);
  }
  return {{"is_multilingual", true}, {"suppress_tokens", suppressed}, {"begin_suppress_tokens", {kTextTokens}}};
}

// For a code point below 0x800.
std::string utf8_of(int code) {
  if (code < 0x80) return {static_cast<char>(code)};
  return {static_cast<char>(0xC0 | code >> 6), static_cast<char>(0x80 | (code & 0x3F))};
}

nlohmann::json tokenizer() {
  nlohmann::json vocabulary;
  for (int byte = 0, spare = 256; byte < 256; ++byte) {
    const bool prints = byte > ' ' && (byte < 0x7F || byte > 0xA0) && byte != 0xAD;
    vocabulary[utf8_of(prints ? byte : spare++)] = byte;
  }
  for (char letter = 'a'; letter <= 'z'; ++letter) vocabulary[utf8_of(256 + ' ') + letter] = 256 + (letter - 'a');
  nlohmann::json added;
  for (int id = kTextTokens; const std::string name : kSpecialTokens) {
    added.push_back({{"id", id++}, {"content", "<|" + name + "|>"}});
  }
  return {{"added_tokens", added}, {"model", {{"type", "BPE"}, {"vocab", vocabulary}}}};
}

}  // namespace

void write_tiny_whisper(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  random_weights().save(folder / "model.safetensors");
  const nlohmann::json features{{"sampling_rate", 16000}, {"hop_length", 160}, {"n_fft", 400}, {"feature_size", kBins}};
  std::ofstream(folder / "config.json") << config().dump(2);
  std::ofstream(folder / "generation_config.json") << generation().dump(2);
  std::ofstream(folder / "preprocessor_config.json") << features.dump(2);
  std::ofstream(folder / "tokenizer.json") << tokenizer().dump(2);
}

}  // namespace voxmill::test
