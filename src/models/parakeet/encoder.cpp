#include "models/parakeet/encoder.h"

#include <cmath>

#include "models/parakeet/folded_weights.h"
#include "models/speech_model.h"

namespace voxmill::parakeet {
namespace {

constexpr float kEpsilon = 1e-5F;

// Gulati et al., "Conformer", 2020, with the stem of Rekesh et al., "Fast Conformer with Linearly Scalable Attention",
// 2023. Each x is [rows, size].
struct Layers {
  Builder& g;
  const Config& config;

  Value norm(Value x, const Module& module) const { return g.layer_norm(x, module.norm(config.size), kEpsilon); }

  // [frames, mels] to [frames / 8, size].
  Value subsample(Value features, Space rows, const Module& subsampling) const {
    const int channels = config.subsampling_channels;
    const auto layer = [&](int index) { return subsampling / "layers" / index; };
    const Value image = g.subsample(features, rows, conv2d_layer(layer(0), channels),
                                    {{conv2d_layer(layer(2), channels), layer(3).dense(channels, channels)},
                                     {conv2d_layer(layer(5), channels), layer(6).dense(channels, channels)}});
    const float scale = config.scales_input ? std::sqrt(static_cast<float>(config.size)) : 1;
    return g.linear(image, flattening_layer(subsampling / "linear", config), {.scale = scale});
  }

  Value feed_forward(Value x, const Module& its_norm, const Module& ff) const {
    const Affine widen = (ff / "linear1").dense(config.feed_forward_size, config.size, config.has_attention_bias);
    const Affine narrow = (ff / "linear2").dense(config.size, config.feed_forward_size, config.has_attention_bias);
    const Value hidden = g.linear(norm(x, its_norm), widen, {.activation = Activation::silu});
    return g.linear(hidden, narrow, {.scale = 0.5F, .residual = x});
  }

  // The relative positions are those of Dai et al., "Transformer-XL", 2019.
  Value attend(Value x, const Module& its_norm, const Module& attention) const {
    const int size = config.size;
    const auto projection = [&](const char* name) {
      return (attention / name).dense(size, size, config.has_attention_bias);
    };
    const auto head_bias = [&](const char* name) {
      return (attention / name).matrix(config.heads, size / config.heads);
    };
    const Value qkv = g.linear(
        norm(x, its_norm),
        stacked((attention / "qkv_proj").name(), {projection("q_proj"), projection("k_proj"), projection("v_proj")}));
    const Value mixed = g.relative_attention(qkv.slice(0, size), qkv.slice(size, size), qkv.slice(2 * size, size),
                                             {attention.name(), config.heads, head_bias("bias_u"), head_bias("bias_v"),
                                              position_table(attention, config, config.rows_for(kMaxChunkSamples))});
    return g.linear(mixed, projection("o_proj"), {.residual = x});
  }

  Value convolve(Value x, const Module& its_norm, const Module& conv) const {
    const Affine widen = (conv / "pointwise_conv1").dense(2 * config.size, config.size, config.has_conv_bias);
    const Affine mix = (conv / "pointwise_conv2").dense(config.size, config.size, config.has_conv_bias);
    const Value gated = g.linear(norm(x, its_norm), widen, {.activation = Activation::glu});
    return g.linear(g.depthwise_conv1d(gated, depthwise_layer(conv, config)), mix, {.residual = x});
  }

  Value block(Value x, const Module& layer) const {
    x = feed_forward(x, layer / "norm_feed_forward1", layer / "feed_forward1");
    x = attend(x, layer / "norm_self_att", layer / "self_attn");
    x = convolve(x, layer / "norm_conv", layer / "conv");
    x = feed_forward(x, layer / "norm_feed_forward2", layer / "feed_forward2");
    return norm(x, layer / "norm_out");
  }
};

}  // namespace

Value encode(Builder& g, Value samples, Space frames, Space rows, const Module& encoder, const Config& config) {
  const Layers layers{g, config};
  Value x = g.normalize("features.normalized", log_mel(g, samples, frames, config.mel), kEpsilon);
  x = layers.subsample(x, rows, encoder / "subsampling");
  for (int index = 0; index < config.layers; ++index) x = layers.block(x, encoder / "layers" / index);
  (encoder / "layers" / config.layers / "norm_out" / "weight").expect_absent();
  return x;
}

}  // namespace voxmill::parakeet
