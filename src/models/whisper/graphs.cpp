#include "models/whisper/graphs.h"

#include <algorithm>

namespace voxmill::whisper {
namespace {

constexpr float kEpsilon = 1e-5F;

// The checkpoint has a row for each output as [channels][3], and op::Frame gives [3][channels].
Affine conv_layer(const Module& conv, int outputs, int channels) {
  const auto load = [read = (conv / "weight").loader({outputs, channels, 3}), channels] {
    std::vector<float> values = read();
    const int width = 3 * channels;
    for (auto row = values.begin(); row != values.end(); row += width) {
      std::ranges::copy(transposed({row, row + width}, channels), row);
    }
    return values;
  };
  return {conv.name(), {(conv / "weight").name(), outputs, 3 * channels, load}, (conv / "bias").matrix(1, outputs)};
}

// A row for each Mask.
Weight token_masks(const Config& config) {
  const auto load = [config] {
    // Finite, so that an infinity still means a damaged model.
    constexpr float kBanned = -1e30F;
    std::vector<float> text(config.tokens.end + 1);
    text.resize(config.vocabulary_size, kBanned);
    for (const int token : config.suppressed) text[token] = kBanned;
    std::vector<float> first_text = text;
    for (const int token : config.suppressed_first) first_text[token] = kBanned;
    std::vector<float> languages(config.vocabulary_size, kBanned);
    for (const auto& [code, token] : config.tokens.languages) languages[token] = 0;

    std::vector<float> all;
    for (const std::vector<float>& mask : {text, first_text, languages, std::vector<float>(config.vocabulary_size)}) {
      all.insert(all.end(), mask.begin(), mask.end());
    }
    return all;
  };
  return {"token_masks", 4, config.vocabulary_size, load};
}

// Radford et al., "Robust Speech Recognition via Large-Scale Weak Supervision", 2022. Each x is [rows, size].
struct Layers {
  Builder& g;
  const Config& config;
  int size = config.size;

  Value norm(Value x, const Module& module) const { return g.layer_norm(x, module.norm(size), kEpsilon); }

  Affine projection(const Module& attention, std::string_view name) const {
    if (name != "k_proj") return (attention / name).dense(size, size);
    Affine keys = (attention / name).dense(size, size, false);
    keys.bias = {keys.name + ".bias", 1, size, [count = size] { return std::vector<float>(count); }};
    return keys;
  }

  Value queries_keys_values(Value x, const Module& layer) const {
    const Module attention = layer / "self_attn";
    return g.linear(
        norm(x, layer / "self_attn_layer_norm"),
        stacked((attention / "qkv_proj").name(),
                {projection(attention, "q_proj"), projection(attention, "k_proj"), projection(attention, "v_proj")}));
  }

  Value keys_values(Value x, const Module& attention) const {
    return g.linear(
        x, stacked((attention / "kv_proj").name(), {projection(attention, "k_proj"), projection(attention, "v_proj")}));
  }

  Value add_output(Value x, Value mixed, const Module& attention) const {
    return g.linear(mixed, projection(attention, "out_proj"), {.residual = x});
  }

  Value feed_forward(Value x, const Module& layer, const Stack& stack) const {
    const Value hidden =
        g.linear(norm(x, layer / "final_layer_norm"), (layer / "fc1").dense(stack.feed_forward_size, size),
                 {.activation = Activation::gelu});
    return g.linear(hidden, (layer / "fc2").dense(size, stack.feed_forward_size), {.residual = x});
  }

  Value convolve(Value x, const Module& conv, Space rows, int stride, const LinearOptions& options) const {
    const Value taps = g.frame((conv / "frames").name(), x, rows, {.size = 3, .hop = stride});
    return g.linear(taps, conv_layer(conv, size, x.columns), options);
  }

  Value encoder_layer(Value x, const Module& layer) const {
    const Module attention = layer / "self_attn";
    const Value qkv = queries_keys_values(x, layer);
    const Value mixed = g.attention(attention.name(), qkv.slice(0, size), qkv.slice(size, size),
                                    qkv.slice(2 * size, size), config.encoder.heads);
    return feed_forward(add_output(x, mixed, attention), layer, config.encoder);
  }

  Value attend_to_past(Value x, const Module& layer, const Graphs::Decoder& graph, int lanes) const {
    const Module attention = layer / "self_attn";
    const Value past = g.cache((attention / "cache").name(), lanes * config.positions, size, config.decoder.heads);
    const Value qkv = queries_keys_values(x, layer);
    g.store(qkv.slice(size, 2 * size), past, graph.cache_indices);
    return add_output(x, g.cached_attention(attention.name(), qkv.slice(0, size), {past, graph.histories, 1}),
                      attention);
  }

  Value attend_to_window(Value x, const Module& layers, int index, Value cross_attention_cache,
                         Graphs::Decoder& graph) const {
    const Module attention = layers / index / "encoder_attn";
    const Value queries =
        g.linear(norm(x, layers / index / "encoder_attn_layer_norm"), projection(attention, "q_proj"));
    if (config.alignment_heads.contains(index)) {
      graph.scores.push_back(g.output(g.attention_scores(
          (attention / "scores").name(), g.gather(queries, graph.timed_rows),
          {cross_attention_cache, graph.timed_windows, kWindowRows}, config.alignment_heads.at(index))));
    }
    return add_output(
        x, g.cached_attention(attention.name(), queries, {cross_attention_cache, graph.windows, kWindowRows}),
        attention);
  }
};

Graphs::Encoder build_encoder(Builder& g, const Module& model, const Config& config,
                              std::span<const Value> cross_attention_cache) {
  const Layers layers{g, config};
  const Module encoder = model / "encoder";
  Graphs::Encoder graph{g.begin("encoder"), g.space(kMaxChunkSamples), g.space(kWindowFrames), g.space(kWindowFrames),
                        g.space(kWindowRows)};
  graph.samples = g.input("samples", graph.sample_space, 1);
  graph.positions = g.input("positions", graph.row_space, 1);
  graph.cache_indices = g.input("places", graph.row_space, 1);

  // (max(log10(power), its largest - 8, -10) + 4) / 4
  Value x = log_mel(g, graph.samples, graph.heard_space, config.mel);
  x = g.floor("features.normalized", graph.frame_space, {.input = x, .depth = 2, .least = -2.5F, .shift = 1});

  x = layers.convolve(x, encoder / "conv1", graph.frame_space, 1, {.activation = Activation::gelu});
  const Value positions =
      g.gather(g.table((encoder / "embed_positions" / "weight").matrix(kWindowRows, config.size)), graph.positions);
  x = layers.convolve(x, encoder / "conv2", graph.row_space, 2,
                      {.activation = Activation::gelu, .residual = positions});
  for (int index = 0; index < config.encoder.layers; ++index) x = layers.encoder_layer(x, encoder / "layers" / index);
  (encoder / "layers" / config.encoder.layers / "fc1" / "weight").expect_absent();
  x = layers.norm(x, encoder / "layer_norm");
  for (int index = 0; index < config.decoder.layers; ++index) {
    g.store(layers.keys_values(x, model / "decoder" / "layers" / index / "encoder_attn"), cross_attention_cache[index],
            graph.cache_indices);
  }
  return graph;
}

Graphs::Decoder build_decoder(Builder& g, const Module& root, const Config& config,
                              std::span<const Value> cross_attention_cache, const Graphs& sizes) {
  const Layers layers{g, config};
  const Module decoder = root / "model" / "decoder";
  Graphs::Decoder graph{g.begin("decoder"), g.space(sizes.decoder_rows), g.space(sizes.most_picks),
                        g.space(sizes.decoder_rows)};
  graph.tokens = g.input("tokens", graph.row_space, 1);
  graph.positions = g.input("positions", graph.row_space, 1);
  graph.cache_indices = g.input("places", graph.row_space, 1);
  graph.histories = g.input("histories", graph.row_space, config.positions);
  graph.windows = g.input("windows", graph.row_space, 1);
  graph.picked_rows = g.input("picked_rows", graph.pick_space, 1);
  graph.masks = g.input("masks", graph.pick_space, 1);
  graph.timed_rows = g.input("timed_rows", graph.timed_space, 1);
  graph.timed_windows = g.input("timed_windows", graph.timed_space, 1);

  const Weight embeddings = (decoder / "embed_tokens" / "weight").matrix(config.vocabulary_size, config.size);
  Value x = g.gather(g.narrowable_table(embeddings), graph.tokens);
  x = g.gather(g.table((decoder / "embed_positions" / "weight").matrix(config.positions, config.size)), graph.positions,
               x);
  for (int index = 0; index < config.decoder.layers; ++index) {
    x = layers.attend_to_past(x, decoder / "layers" / index, graph, sizes.lanes);
    x = layers.attend_to_window(x, decoder / "layers", index, cross_attention_cache[index], graph);
    x = layers.feed_forward(x, decoder / "layers" / index, config.decoder);
  }
  (decoder / "layers" / config.decoder.layers / "fc1" / "weight").expect_absent();
  x = g.gather(layers.norm(x, decoder / "layer_norm"), graph.picked_rows);

  const Affine output =
      config.has_own_output_matrix
          ? (root / "proj_out").dense(config.vocabulary_size, config.size, false)
          : Affine{"proj_out", {"proj_out.weight", embeddings.rows, embeddings.columns, embeddings.load}};
  const Value logits = g.linear(x, output);
  graph.choices = g.output(g.select("choices", logits, {kChoices, g.table(token_masks(config)), graph.masks}));
  return graph;
}

// A step's weights are read once for the whole batch, but each window's keys and values take memory of their own.
BatchLimits limits_of(const Config& config, Capacity capacity) {
  if (const int slots = capacity.chunks; slots > 0)
    return {kWindowRows, slots * kWindowRows, slots, std::min(slots, 64)};
  const std::int64_t slot_values = std::int64_t{kWindowRows} * 2 * config.size * config.decoder.layers;
  const auto slots_within = [&](std::int64_t values, std::int64_t least, std::int64_t most) {
    return static_cast<int>(std::clamp(values / slot_values, least, most));
  };
  const int slots = slots_within(1 << 30, 4, 32);
  return {.pass_rows = kWindowRows,
          .batch_rows = slots * kWindowRows,
          .chunks = slots,
          .usual_chunks = slots_within(1 << 28, 2, 8)};
}

}  // namespace

Graphs build_graphs(const Module& root, const Config& config, Capacity capacity) {
  Graphs graphs{.limits = limits_of(config, capacity)};
  graphs.lanes = std::max(graphs.limits.chunks, RecognitionOptions::kMaxBeamSize);
  graphs.most_picks = std::max(48, graphs.lanes);
  graphs.decoder_rows = config.positions + graphs.most_picks;
  Builder g(graphs.program);
  std::vector<Value> cross_attention_cache(config.decoder.layers);
  for (int index = 0; index < config.decoder.layers; ++index) {
    cross_attention_cache[index] = g.cache((root / "model.decoder.layers" / index / "encoder_attn.cache").name(),
                                           graphs.limits.batch_rows, config.size, config.decoder.heads);
  }
  graphs.encoder = build_encoder(g, root / "model", config, cross_attention_cache);
  graphs.decoder = build_decoder(g, root, config, cross_attention_cache, graphs);
  return graphs;
}

}  // namespace voxmill::whisper
