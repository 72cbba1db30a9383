#include "models/parakeet/config.h"

#include <algorithm>

#include "base/error.h"
#include "models/settings.h"

namespace voxmill::parakeet {
namespace {

MelConfig read_mel_config(const Settings& features, int bins) {
  MelConfig mel{.sample_rate = features.integer("sampling_rate", 16000, 16000),
                .hop = features.integer("hop_length", 160, 160),
                .fft_size = features.integer("n_fft", 64, 2048),
                .bins = features.integer("feature_size", bins, bins),
                .preemphasis = static_cast<float>(features.number("preemphasis", 0, 1))};
  mel.window = features.integer("win_length", 2, mel.fft_size);
  if (mel.window % 2 != 0) features.refuse("win_length", "an even number");
  return mel;
}

Head head_of(const Settings& model) {
  const std::string type = model.text("model_type");
  if (type == "parakeet_ctc") return Head::ctc;
  return type == "parakeet_rnnt" ? Head::rnnt : Head::tdt;
}

void read_transducer(const Settings& model, Config& config) {
  config.decoder_size = model.integer("decoder_hidden_size", 1, 4096);
  config.decoder_layers = model.integer("num_decoder_layers", 1, 8);
  config.max_symbols_per_row = model.integer("max_symbols_per_step", 1, 100);
  if (config.head == Head::tdt) config.durations = model.integers("durations", 0, 100);
  model.expect("hidden_act", "relu");
}

bool is_control(const std::string& piece) { return piece.starts_with("<|") && piece.ends_with("|>"); }

}  // namespace

Config read_config(const Settings& model, const Settings& features) {
  const Settings encoder = model.section("encoder_config");
  Config config{
      .head = head_of(model),
      .mel = read_mel_config(features, encoder.integer("num_mel_bins", 8, 256)),
      .size = encoder.integer("hidden_size", 2, 8192),
      .layers = encoder.integer("num_hidden_layers", 1, 128),
      .heads = encoder.integer("num_attention_heads", 1, 128),
      .feed_forward_size = encoder.integer("intermediate_size", 1, 32768),
      .conv_taps = encoder.integer("conv_kernel_size", 1, 127),
      .subsampling_channels = encoder.integer("subsampling_conv_channels", 1, 1024),
      .scales_input = encoder.flag("scale_input", true),
      .has_attention_bias = encoder.flag("attention_bias", true),
      .has_conv_bias = encoder.flag("convolution_bias", true),
      .vocabulary_size = model.integer("vocab_size", 2, kMaxVocabulary),
  };
  config.blank =
      model.integer(config.head == Head::ctc ? "pad_token_id" : "blank_token_id", 0, config.vocabulary_size - 1);
  if (config.head != Head::ctc) read_transducer(model, config);
  if (config.size % config.heads != 0 || config.size % 2 != 0) {
    encoder.refuse("hidden_size", "an even multiple of num_attention_heads");
  }
  if (config.conv_taps % 2 == 0) encoder.refuse("conv_kernel_size", "an odd number");
  encoder.expect("num_key_value_heads", config.heads);
  encoder.expect("hidden_act", "silu");
  encoder.expect("subsampling_factor", 1 << kHalvings);
  encoder.expect("subsampling_conv_kernel_size", 3);
  encoder.expect("subsampling_conv_stride", 2);
  encoder.expect("subsampler_hidden_act", "relu");
  return config;
}

std::vector<std::string> pieces_of(const nlohmann::json& tokenizer, int vocabulary_size) {
  std::vector<std::string> pieces(vocabulary_size);
  std::vector<bool> is_defined(vocabulary_size);
  const auto define = [&](std::size_t id, std::string piece) {
    pieces.at(id) = std::move(piece);
    is_defined[id] = true;
  };
  try {
    const auto& vocabulary = tokenizer.at("model").at("vocab").get_ref<const nlohmann::json::object_t&>();
    for (const auto& [piece, id] : vocabulary) define(id.get<std::size_t>(), is_control(piece) ? "" : piece);
    for (const nlohmann::json& added : tokenizer.value("added_tokens", nlohmann::json::array())) {
      const auto id = added.at("id").get<std::size_t>();
      const auto piece = added.at("content").get<std::string>();
      if (id < pieces.size()) define(id, added.value("special", false) || is_control(piece) ? "" : piece);
    }
  } catch (const nlohmann::json::exception&) {
    throw Error(ErrorCode::bad_model, "tokenizer.json does not hold a BPE vocabulary");
  } catch (const std::out_of_range&) {
    throw Error(ErrorCode::bad_model, "tokenizer.json has a token beyond vocab_size in config.json");
  }
  // Only the blank may be missing: with any other, words would be lost without a sign.
  if (const auto count = std::count(is_defined.begin(), is_defined.end(), true); count < vocabulary_size - 1) {
    throw Error(ErrorCode::bad_model, "tokenizer.json has {} tokens, but vocab_size in config.json is {}", count,
                vocabulary_size);
  }
  return pieces;
}

}  // namespace voxmill::parakeet
