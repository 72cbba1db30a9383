#include "nemo/model_config.h"

#include <bit>
#include <cmath>

#include "base/ascii.h"
#include "base/error.h"
#include "models/parakeet/config.h"
#include "models/settings.h"

// A setting that is left out has the default of NeMo's class.

namespace voxmill::nemo {
namespace {

using nlohmann::json;

constexpr int kRate = 16000;

// `defaults`, overlaid with the settings that are not null.
json with_defaults(const json& config, const std::string& key, json defaults = json::object()) {
  Settings(config, kModelConfig).section(key);
  for (const auto& [name, value] : config[key].items()) {
    if (!value.is_null()) defaults[name] = value;
  }
  return defaults;
}

void expect_all(const Settings& settings, const json& values) {
  for (const auto& [key, value] : values.items()) settings.expect(key, value);
}

// Releases of NeMo keep a class in different modules.
std::string class_of(const Settings& settings, const std::string& key, std::string_view allowed) {
  const std::string path = settings.text(key);
  std::string name = path.substr(path.rfind('.') + 1);
  if (is_among(name, allowed)) return name;
  throw Error(ErrorCode::bad_model,
              "it is built on NeMo's {:.100}; voxmill runs FastConformer models with a CTC, RNN-T or TDT head", name);
}

json translate_features(const json& config) {
  const json values = with_defaults(
      config, "preprocessor", {{"window_size", 0.02}, {"window_stride", 0.01}, {"features", 64}, {"preemph", 0.97}});
  const Settings features(values, kModelConfig);
  class_of(features, "_target_", "AudioToMelSpectrogramPreprocessor");
  // For these, null is not the default but "none".
  const json& given = config["preprocessor"];
  expect_all(Settings(given, kModelConfig), {{"normalize", "per_feature"}, {"window", "hann"}, {"mel_norm", "slaney"}});
  expect_all(features, {{"sample_rate", kRate},
                        {"window_stride", 0.01},
                        {"n_window_size", nullptr},
                        {"n_window_stride", nullptr},
                        {"lowfreq", 0},
                        {"highfreq", kRate / 2},
                        {"log", true},
                        {"log_zero_guard_type", "add"},
                        {"log_zero_guard_value", std::ldexp(1.0, -24)},
                        {"frame_splicing", 1},
                        {"exact_pad", false},
                        {"mag_power", 2},
                        {"use_torchaudio", false}});
  const auto window = static_cast<unsigned>(features.number("window_size", 0.001, 0.128) * kRate);
  return {{"sampling_rate", kRate},
          {"hop_length", kRate / 100},
          {"win_length", window},
          {"n_fft", values.value("n_fft", json(std::bit_ceil(window)))},
          {"feature_size", values["features"]},
          {"preemphasis", given.value("preemph", json(0)).is_null() ? json(0) : values["preemph"]}};
}

// A list of lists has the contexts of training, and the first is used afterwards.
void expect_whole_context(const Settings& encoder, const json& values) {
  json context = values["att_context_size"];
  if (context.is_array() && !context.empty() && context[0].is_array()) context = json(context[0]);
  if (context != json{-1, -1}) encoder.refuse("att_context_size", "[-1,-1], since it runs no streaming models");
}

json translate_encoder(const json& config) {
  const json values = with_defaults(config, "encoder",
                                    {{"subsampling", "striding"},
                                     {"subsampling_factor", 4},
                                     {"subsampling_conv_channels", -1},
                                     {"ff_expansion_factor", 4},
                                     {"n_heads", 4},
                                     {"conv_kernel_size", 31},
                                     {"att_context_size", {-1, -1}}});
  const Settings encoder(values, kModelConfig);
  class_of(encoder, "_target_", "ConformerEncoder");
  if (values["subsampling"] != "dw_striding") encoder.refuse("subsampling", "dw_striding, as FastConformer has it");
  const int size = encoder.integer("d_model", 2, 8192);
  const int taps = encoder.integer("conv_kernel_size", 1, 127);
  expect_all(encoder, {{"subsampling_factor", 1 << parakeet::kHalvings},
                       {"causal_downsampling", false},
                       {"self_attention_model", "rel_pos"},
                       {"att_context_style", "regular"},
                       {"conv_context_style", "regular"},
                       {"reduction", nullptr},
                       {"conv_norm_type", "batch_norm"},
                       {"conv_context_size", {taps / 2, taps / 2}}});
  expect_whole_context(encoder, values);
  const bool has_biases = encoder.flag("use_bias", true);
  const int channels = encoder.integer("subsampling_conv_channels", -1, 1024);
  return {{"num_mel_bins", encoder.integer("feat_in", 8, 256)},
          {"hidden_size", size},
          {"num_hidden_layers", encoder.integer("n_layers", 1, 128)},
          {"num_attention_heads", encoder.integer("n_heads", 1, 128)},
          {"intermediate_size", std::lround(size * encoder.number("ff_expansion_factor", 1, 16))},
          {"conv_kernel_size", taps},
          {"subsampling_conv_channels", channels < 0 ? size : channels},
          {"scale_input", encoder.flag("xscaling", true)},
          {"attention_bias", has_biases},
          {"convolution_bias", has_biases}};
}

// A hybrid's CTC head is left out, as NeMo leaves it out by default.
json translate_transducer(const json& config, const Settings& decoder) {
  const json joint_values = with_defaults(config, "joint", {{"num_extra_outputs", 0}});
  const json search_values = config.contains("decoding") ? with_defaults(config, "decoding") : json::object();
  const Settings joint(joint_values, kModelConfig);
  const Settings search(search_values, kModelConfig);
  class_of(joint, "_target_", "RNNTJoint");
  expect_all(decoder, {{"normalization_mode", nullptr}, {"blank_as_pad", true}});
  search.expect("big_blank_durations", json::array());
  const Settings predictor = decoder.section("prednet");
  const int size = predictor.integer("pred_hidden", 1, 4096);
  expect_all(joint.section("jointnet"), {{"joint_hidden", size}, {"activation", "relu"}});

  const int tokens = joint.integer("num_classes", 1, parakeet::kMaxVocabulary - 1);
  const json greedy = search.has("greedy") ? with_defaults(search_values, "greedy") : json::object();
  const bool is_tdt = joint.integer("num_extra_outputs", 0, 100) > 0;
  json model = {{"model_type", is_tdt ? "parakeet_tdt" : "parakeet_rnnt"},
                {"vocab_size", tokens + 1},
                {"blank_token_id", tokens},
                {"decoder_hidden_size", size},
                {"num_decoder_layers", predictor.integer("pred_rnn_layers", 1, 8)},
                {"max_symbols_per_step", greedy.value("max_symbols", greedy.value("max_symbols_per_step", json(10)))}};
  if (is_tdt) model["durations"] = search.integers("durations", 0, 100);
  return model;
}

json translate_head(const json& config) {
  const json values = with_defaults(config, "decoder");
  const Settings decoder(values, kModelConfig);
  if (class_of(decoder, "_target_", "ConvASRDecoder RNNTDecoder") == "RNNTDecoder") {
    return translate_transducer(config, decoder);
  }
  const int tokens = decoder.integer("num_classes", 1, parakeet::kMaxVocabulary - 1);
  return {{"model_type", "parakeet_ctc"}, {"vocab_size", tokens + 1}, {"pad_token_id", tokens}};
}

// Older archives name the file by the path that it had in training.
std::string tokenizer_member(const Settings& tokenizer) {
  tokenizer.expect("type", "bpe");
  const std::string path = tokenizer.has("model_path") ? tokenizer.text("model_path") : "tokenizer.model";
  return path.substr(path.find_last_of(":/") + 1);
}

}  // namespace

TranslatedConfig translate_config(const json& config) {
  const Settings top(config, kModelConfig);
  if (top.has("target")) {
    class_of(top, "target", "EncDecCTCModelBPE EncDecRNNTBPEModel EncDecHybridRNNTCTCBPEModel");
  }
  const json encoder = translate_encoder(config);
  const json features = translate_features(config);
  json model = translate_head(config);
  model["encoder_config"] = encoder;
  parakeet::read_config(Settings(model, kModelConfig), Settings(features, kModelConfig));
  return {model, features, tokenizer_member(top.section("tokenizer"))};
}

}  // namespace voxmill::nemo
