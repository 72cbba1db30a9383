#include "models/parakeet/encoder.h"

#include <cmath>
#include <numeric>

#include "models/parakeet/folded_weights.h"
#include "models/speech_model.h"

// Gulati et al., "Conformer", 2020, with the stem of Rekesh et al., "Fast Conformer with Linearly Scalable Attention",
// 2023. Each x is [rows, size].

namespace voxmill::parakeet {
namespace {

constexpr float kEpsilon = 1e-5F;

// Samples to [frames, mels], and those to [frames / 8, size].
auto stem(const Module& subsampling, const Config& config) {
  return [subsampling, &config](Builder& g, Value samples, Space frames, Space rows) {
    const int channels = config.subsampling_channels;
    const auto layer = [&](int index) { return subsampling / "layers" / index; };
    const Value features = g.normalize("features.normalized", log_mel(g, samples, frames, config.mel), kEpsilon);
    const Value image = g.subsample(features, rows, conv2d_layer(layer(0), channels),
                                    {{conv2d_layer(layer(2), channels), layer(3).dense(channels, channels)},
                                     {conv2d_layer(layer(5), channels), layer(6).dense(channels, channels)}});
    const float scale = config.scales_input ? std::sqrt(static_cast<float>(config.size)) : 1;
    return g.linear(image, flattening_layer(subsampling / "linear", config), {.scale = scale});
  };
}

// A width's largest power of two is the size of its rotation, and int8 wants that large.
int step_within(int units, int most_steps) { return units / std::gcd(units, most_steps); }

Branch feed_forward(const Module& its_norm, const Module& ff, const Config& config) {
  const int width = config.feed_forward_size;
  const Affine norm = its_norm.norm(config.size);
  const Affine widen = (ff / "linear1").dense(width, config.size, config.has_attention_bias);
  const Affine narrow = (ff / "linear2").dense(config.size, width, config.has_attention_bias);
  const auto hidden = [norm, widen](Builder& g, Value x, const KeptUnits& neurons) {
    return g.linear(g.layer_norm(x, norm, kEpsilon), neurons.outputs(widen), {.activation = Activation::silu});
  };
  return {ff.name(), width, step_within(width, 16), 2.0 * config.size, hidden, narrow, 0.5F};
}

// The relative positions are those of Dai et al., "Transformer-XL", 2019.
Branch attention(const Module& its_norm, const Module& module, const Config& config) {
  const int head_size = config.size / config.heads;
  const int most_rows = config.rows_for(kMaxChunkSamples);
  const auto projection = [&](const char* name) {
    return (module / name).dense(config.size, config.size, config.has_attention_bias);
  };
  const Affine norm = its_norm.norm(config.size);
  const Affine qkv =
      stacked((module / "qkv_proj").name(), {projection("q_proj"), projection("k_proj"), projection("v_proj")});
  const Weight content_bias = (module / "bias_u").matrix(config.heads, head_size);
  const Weight position_bias = (module / "bias_v").matrix(config.heads, head_size);
  const Weight positions = position_table(module, config, most_rows);
  const Affine output = projection("o_proj");
  const auto hidden = [=, name = module.name()](Builder& g, Value x, const KeptUnits& heads) {
    const int size = heads.count * head_size;
    const Value all = g.linear(g.layer_norm(x, norm, kEpsilon), heads.outputs(qkv, 3));
    return g.relative_attention(
        all.slice(0, size), all.slice(size, size), all.slice(2 * size, size),
        {name, heads.count, heads.rows(content_bias), heads.rows(position_bias), heads.rows(positions)});
  };
  // A head's three products over a full chunk run at about half the speed of int8.
  return {module.name(), config.heads, 1, head_size * (4.0 * config.size + 6.0 * most_rows), hidden, output};
}

Branch convolution(const Module& its_norm, const Module& conv, const Config& config) {
  const int size = config.size;
  const Affine norm = its_norm.norm(size);
  const Affine widen = (conv / "pointwise_conv1").dense(2 * size, size, config.has_conv_bias);
  const Affine depthwise = depthwise_layer(conv, config);
  const Affine mix = (conv / "pointwise_conv2").dense(size, size, config.has_conv_bias);
  const auto hidden = [norm, widen, depthwise](Builder& g, Value x, const KeptUnits& channels) {
    const Value gated =
        g.linear(g.layer_norm(x, norm, kEpsilon), channels.outputs(widen, 2), {.activation = Activation::glu});
    Affine taps = depthwise;
    taps.weight = channels.columns(taps.weight);
    if (taps.bias) taps.bias = channels.columns(*taps.bias);
    return g.depthwise_conv1d(gated, taps);
  };
  return {conv.name(), size, step_within(size, 8), 3.0 * size, hidden, mix, 1, true};
}

}  // namespace

BranchedEncoder conformer(const Module& encoder, const Config& config) {
  BranchedEncoder parts{config.size, [&config](std::size_t samples) { return config.frames_for(samples); },
                        stem(encoder / "subsampling", config)};
  std::vector<Branch>& branches = parts.branches;
  for (int index = 0; index < config.layers; ++index) {
    const Module layer = encoder / "layers" / index;
    branches.push_back(feed_forward(layer / "norm_feed_forward1", layer / "feed_forward1", config));
    branches.push_back(attention(layer / "norm_self_att", layer / "self_attn", config));
    branches.push_back(convolution(layer / "norm_conv", layer / "conv", config));
    branches.push_back(feed_forward(layer / "norm_feed_forward2", layer / "feed_forward2", config));
    branches.back().finish = [norm = (layer / "norm_out").norm(config.size)](Builder& g, Value sum) {
      return g.layer_norm(sum, norm, kEpsilon);
    };
  }
  (encoder / "layers" / config.layers / "norm_out" / "weight").expect_absent();
  return parts;
}

}  // namespace voxmill::parakeet
