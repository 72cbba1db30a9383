#include "support/tiny_checkpoint.h"

#include <nlohmann/json.hpp>

#include "support/random_weights.h"

namespace voxmill::test {
namespace {

constexpr std::int64_t kBins = 24;
constexpr std::int64_t kChannels = 6;
constexpr std::int64_t kSize = 40;
constexpr std::int64_t kHeads = 2;
constexpr std::int64_t kWide = 72;
constexpr std::int64_t kTaps = 5;
constexpr std::int64_t kDecoder = 20;
constexpr std::int64_t kVocabulary = 53;  // each letter with and without a word's start, and the blank
constexpr std::int64_t kDurations = 5;
constexpr int kLayers = 2;

void add_block(RandomWeights& weights, const std::string& block) {
  for (const char* name : {"feed_forward1", "self_att", "conv", "feed_forward2", "out"}) {
    weights.norm(block + "norm_" + name, kSize);
  }
  for (const char* name : {"feed_forward1", "feed_forward2"}) {
    weights.layer(block + name + ".linear1", {kWide, kSize});
    weights.layer(block + name + ".linear2", {kSize, kWide});
  }
  for (const char* name : {"q", "k", "v", "o"}) weights.layer(block + "self_attn." + name + "_proj", {kSize, kSize});
  weights.matrix(block + "self_attn.relative_k_proj.weight", {kSize, kSize});
  weights.matrix(block + "self_attn.bias_u", {kHeads, kSize / kHeads});
  weights.matrix(block + "self_attn.bias_v", {kHeads, kSize / kHeads});
  weights.layer(block + "conv.pointwise_conv1", {2 * kSize, kSize, 1});
  weights.layer(block + "conv.depthwise_conv", {kSize, 1, kTaps});
  weights.norm(block + "conv.norm", kSize);
  weights.add(block + "conv.norm.running_mean", {kSize}, 0, 0.2F);
  weights.add(block + "conv.norm.running_var", {kSize}, 1, 0.5F);
  weights.layer(block + "conv.pointwise_conv2", {kSize, kSize, 1});
}

RandomWeights random_weights(const std::string& head, float sharpness) {
  RandomWeights weights;
  const std::string subsampling = "encoder.subsampling.";
  for (const char* name : {"layers.0", "layers.2", "layers.5"}) weights.layer(subsampling + name, {kChannels, 1, 3, 3});
  for (const char* name : {"layers.3", "layers.6"}) weights.layer(subsampling + name, {kChannels, kChannels, 1, 1});
  weights.layer(subsampling + "linear", {kSize, kChannels * kBins / 8});
  for (int layer = 0; layer < kLayers; ++layer) {
    add_block(weights, "encoder.layers." + std::to_string(layer) + ".");
    if (head == "ctc") continue;
    for (const char* source : {"ih_l", "hh_l"}) {
      const std::string suffix = source + std::to_string(layer);
      weights.matrix("decoder.lstm.weight_" + suffix, {4 * kDecoder, kDecoder});
      weights.add("decoder.lstm.bias_" + suffix, {4 * kDecoder}, 0, 0.1F);
    }
  }
  if (head == "ctc") {
    weights.layer("ctc_head", {kVocabulary, kSize, 1});
    return weights;
  }
  weights.layer("encoder_projector", {kDecoder, kSize});
  weights.add("decoder.embedding.weight", {kVocabulary, kDecoder}, 0, 4);
  weights.add("decoder.decoder_projector.weight", {kDecoder, kDecoder}, 0, 2);
  weights.add("decoder.decoder_projector.bias", {kDecoder}, 0, 0.1F);
  weights.head("joint.head", {kVocabulary + (head == "tdt" ? kDurations : 0), kDecoder}, sharpness);
  return weights;
}

nlohmann::json config(const std::string& head) {
  nlohmann::json config{{"model_type", "parakeet_" + head},
                        {"vocab_size", kVocabulary},
                        {head == "ctc" ? "pad_token_id" : "blank_token_id", kVocabulary - 1},
                        {"encoder_config",
                         {{"num_mel_bins", kBins},
                          {"hidden_size", kSize},
                          {"num_hidden_layers", kLayers},
                          {"num_attention_heads", kHeads},
                          {"intermediate_size", kWide},
                          {"conv_kernel_size", kTaps},
                          {"subsampling_conv_channels", kChannels}}}};
  if (head != "ctc") {
    config.update({{"decoder_hidden_size", kDecoder}, {"num_decoder_layers", kLayers}, {"max_symbols_per_step", 3}});
  }
  if (head == "tdt") config["durations"] = {0, 1, 2, 3, 4};
  return config;
}

nlohmann::json processor() {
  return {{"feature_extractor",
           {{"sampling_rate", 16000},
            {"hop_length", 160},
            {"n_fft", 128},
            {"win_length", 100},
            {"feature_size", kBins},
            {"preemphasis", 0.97}}}};
}

nlohmann::json tokenizer() {
  nlohmann::json vocabulary;
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    vocabulary[std::string{letter}] = 2 * (letter - 'a');
    vocabulary[std::string("\u2581") + letter] = 2 * (letter - 'a') + 1;
  }
  return {{"model", {{"type", "BPE"}, {"vocab", vocabulary}}}};
}

}  // namespace

void write_tiny_checkpoint(const std::filesystem::path& folder, const std::string& kind) {
  const std::string head = kind == "unsure-tdt" ? "tdt" : kind;
  std::filesystem::create_directories(folder);
  random_weights(head, kind == "tdt" ? 64 : 1).save(folder / "model.safetensors");
  std::ofstream(folder / "config.json") << config(head).dump(2);
  std::ofstream(folder / "processor_config.json") << processor().dump(2);
  std::ofstream(folder / "tokenizer.json") << tokenizer().dump(2);
}

}  // namespace voxmill::test
