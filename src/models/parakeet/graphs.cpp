#include "models/parakeet/graphs.h"

#include <algorithm>

#include "models/parakeet/encoder.h"
#include "models/writing_systems.h"

namespace voxmill::parakeet {
namespace {

// A row for each set of alphabets. The pieces must outlive it.
Weight alphabet_masks(const Config& config, std::span<const std::string> pieces) {
  const auto load = [pieces, blank = config.blank] {
    // Finite, so that an infinity still means a damaged model.
    constexpr float kBanned = -1e30F;
    std::vector<float> masks;
    for (Alphabets allowed = 0; allowed <= kAllAlphabets; ++allowed) {
      for (int token = 0; token < std::ssize(pieces); ++token) {
        const Alphabets own = token == blank ? 0 : alphabets_in(pieces[token]);
        const bool fits = own != 0 && (own & ~allowed) == 0;
        masks.push_back(fits || allowed == kAllAlphabets ? 0 : kBanned);
      }
    }
    return masks;
  };
  return {"alphabet_masks", kAllAlphabets + 1, config.vocabulary_size, load};
}

Graphs::TokenChoices choose_tokens(Builder& g, const std::string& head, Value logits, Space space, Weight masks) {
  const Value alphabets = g.input("alphabets", space, 1);
  return {alphabets, g.output(g.select(head + ".token", logits, {std::min(TermSearch::kCandidates, logits.columns)})),
          g.output(g.select(head + ".token_in_alphabets", logits, {1, g.table(std::move(masks)), alphabets}))};
}

// Builds the graphs that end in the head, which is the same for the published encoder and a fitted one.
struct EncoderBuilder {
  Builder& g;
  const Module& root;
  const Config& config;
  const Weight& masks;
  Value encoded;  // none for CTC
  BranchedEncoder parts = conformer(root / "encoder", config);

  Graphs::Encoder begin(const char* name, int rows) const {
    constexpr int kFramesPerRow = 1 << kHalvings;
    Graphs::Encoder graph{.id = g.begin(name),
                          // A chunk may end with part of a frame, and each row may be a chunk.
                          .sample_space = g.space(rows * (kFramesPerRow + 1) * config.mel.hop),
                          .frame_space = g.space(rows * kFramesPerRow),
                          .row_space = g.space(rows)};
    graph.samples = g.input("samples", graph.sample_space, 1);
    return graph;
  }

  Value stem(const Graphs::Encoder& graph) const {
    return parts.stem(g, graph.samples, graph.frame_space, graph.row_space);
  }

  Graphs::Encoder whole(int rows) const {
    Graphs::Encoder graph = begin("encoder", rows);
    if (encoded) graph.places = g.input("places", graph.row_space, 1);
    add_head(parts.through_branches(g, stem(graph)), graph);
    return graph;
  }

  Graphs::Fitted fitted(const Fit& fit, int rows) const {
    const Value stemmed = g.state("stemmed", rows, config.size);
    const Value guarded = g.state("guarded", rows, config.size);
    Graphs::Fitted graphs{fit.most_novelty, begin("stem", rows)};
    const Space space = graphs.stem.row_space;
    graphs.stem.places = g.input("places", space, 1);
    g.store(stem(graphs.stem), stemmed, graphs.stem.places);

    const auto resume = [&](const char* name, Value state, Graphs::Encoder& graph, bool has_places) {
      graph = {.id = g.begin(name), .row_space = space, .sources = g.input("sources", space, 1)};
      if (has_places) graph.places = g.input("places", space, 1);
      return g.gather(state, graph.sources);
    };
    const Guarded front = fitted_front(g, resume("guard", stemmed, graphs.guard, false), root, parts, fit);
    g.store(front.x, guarded, graphs.guard.sources);
    graphs.novelties = g.output(front.novelties);
    const bool stores = static_cast<bool>(encoded);
    add_head(fitted_back(g, resume("fitted_encoder", guarded, graphs.rest, stores), root, parts, fit), graphs.rest);
    add_head(parts.through_branches(g, resume("encoder", stemmed, graphs.published, stores)), graphs.published);
    return graphs;
  }

  void add_head(Value x, Graphs::Encoder& graph) const {
    if (encoded) {
      const Affine projector = (root / "encoder_projector").dense(config.decoder_size, config.size);
      return g.store(g.linear(x, projector), encoded, graph.places);
    }
    const Value logits = g.linear(x, (root / "ctc_head").dense(config.vocabulary_size, config.size));
    graph.tokens = choose_tokens(g, "ctc_head", logits, graph.row_space, masks);
  }
};

Graphs::Predictor build_predictor(Builder& g, const Module& decoder, const Config& config, const Graphs& sizes,
                                  Value predicted) {
  const int size = config.decoder_size;
  Graphs::Predictor graph{.id = g.begin("predictor"), .space = g.space(sizes.limits.chunks)};
  graph.tokens = g.input("tokens", graph.space, 1);
  graph.from_slots = g.input("from_slots", graph.space, 1);
  graph.to_slots = g.input("to_slots", graph.space, 1);

  Value x = g.gather(g.table((decoder / "embedding" / "weight").matrix(config.vocabulary_size, size)), graph.tokens);
  for (int layer = 0; layer < config.decoder_layers; ++layer) {
    const auto part = [&](const std::string& name) { return decoder / "lstm" / (name + "l" + std::to_string(layer)); };
    const auto gates_from = [&](const std::string& source) {
      return Affine{part(source).name(), part("weight_" + source).matrix(4 * size, size),
                    part("bias_" + source).matrix(1, 4 * size)};
    };
    const Value state = g.state(part("state_").name(), sizes.zero_slot() + 1, 2 * size);
    const Value before = g.gather(state, graph.from_slots);
    const Value recurrent = g.linear(before.slice(0, size), gates_from("hh_"));
    const Value gates = g.linear(x, gates_from("ih_"), {.residual = recurrent});
    const Value after = g.lstm_cell(part("cell_").name(), gates, before.slice(size, size));
    g.store(after, state, graph.to_slots);
    x = after.slice(0, size);
  }
  (decoder / "lstm" / ("weight_ih_l" + std::to_string(config.decoder_layers))).expect_absent();
  g.store(g.linear(x, (decoder / "decoder_projector").dense(size, size)), predicted, graph.to_slots);
  return graph;
}

// [chunks, decoder_size] twice, to [chunks, tokens + durations]. The durations are those of Xu et al., "Efficient
// Sequence Transduction by Jointly Predicting Tokens and Durations", 2023.
Graphs::Joint build_joint(Builder& g, const Module& joint, const Config& config, int chunks, Value encoded,
                          Value predicted, const Weight& masks) {
  const int tokens = config.vocabulary_size;
  const int durations = static_cast<int>(config.durations.size());
  Graphs::Joint graph{.id = g.begin("joint"), .space = g.space(chunks)};
  graph.places = g.input("places", graph.space, 1);
  graph.slots = g.input("slots", graph.space, 1);

  const Value heard = g.gather(encoded, graph.places);
  const Value hidden = g.add_relu(joint.name(), heard, g.gather(predicted, graph.slots));
  const Value logits = g.linear(hidden, (joint / "head").dense(tokens + durations, config.decoder_size));
  graph.tokens = choose_tokens(g, "joint", logits.slice(0, tokens), graph.space, masks);
  if (durations > 0) graph.duration_choices = g.output(g.select("joint.duration", logits.slice(tokens, durations)));
  return graph;
}

// On a CPU, a pass has rows enough to hide the loading of the weights, and few enough to keep its values in the cache.
// On a GPU it has enough to give every multiprocessor several tiles of the narrowest product.
BatchLimits limits_within(Capacity capacity, const Config& config) {
  const int chunks = capacity.chunks;
  if (chunks == 0) return {.pass_rows = 512, .batch_rows = 16384, .chunks = 128, .usual_chunks = 16};
  const int pass_rows = std::clamp(32 * chunks, 512, 8192);
  return {pass_rows, std::max(pass_rows, chunks * config.rows_for(kMaxChunkSamples)), chunks, std::min(chunks, 128)};
}

}  // namespace

Graphs build_graphs(const Module& root, const Config& config, std::span<const std::string> pieces, Capacity capacity,
                    const std::optional<Fit>& fit) {
  const Weight masks = alphabet_masks(config, pieces);
  Graphs graphs{.limits = limits_within(capacity, config)};
  const BatchLimits& limits = graphs.limits;
  Builder g(graphs.program);
  const bool is_ctc = config.head == Head::ctc;
  const Value encoded = is_ctc ? Value{} : g.state("encoded", limits.batch_rows, config.decoder_size);
  const Value predicted = is_ctc ? Value{} : g.state("predicted", graphs.zero_slot(), config.decoder_size);
  const EncoderBuilder encoders{g, root, config, masks, encoded};
  if (fit) {
    graphs.fitted = encoders.fitted(*fit, limits.pass_rows);
    graphs.encoder = graphs.fitted->stem;
  } else {
    graphs.encoder = encoders.whole(limits.pass_rows);
  }
  if (is_ctc) return graphs;
  graphs.predictor = build_predictor(g, root / "decoder", config, graphs, predicted);
  graphs.joint = build_joint(g, root / "joint", config, limits.chunks, encoded, predicted, masks);
  return graphs;
}

}  // namespace voxmill::parakeet
