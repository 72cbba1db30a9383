// Wang et al., "CAM++: A Fast and Efficient Network for Speaker Verification Using Context-Aware Masking", 2023.

#include "models/campplus/model.h"

#include <algorithm>
#include <cmath>

#include "models/campplus/filter_bank.h"
#include "models/campplus/folded_layers.h"
#include "models/settings.h"
#include "models/speaker_model.h"

namespace voxmill::campplus {
namespace {

constexpr int kBlocks = 3;
constexpr int kMostLayers = 64;  // in a block
constexpr int kChannels = 32;    // of the head, and those that each dense layer adds
constexpr int kBottleneck = 128;
constexpr int kEmbeddingSize = 192;

// The head's images are large, so a short pass keeps them in the CPU's cache.
constexpr int kPassFrames = 400;
constexpr int kPassPieces = 16;

std::string layer_name(int block, int layer) { return fmt::format("xvector.block{}.tdnnd{}", block + 1, layer + 1); }

struct Layers {
  Builder& g;
  Space pieces;

  // x is [frames, bins * kChannels].
  Value conv(Value x, const Module& weights, const Module& norm, op::Conv2d::Shape shape, Value residual = {}) const {
    if (shape.bins == 0) shape.bins = x.columns / kChannels;
    const Affine layer = conv2d_layer(weights, kChannels, x.columns / shape.bins, shape.size);
    return g.conv2d(x, with_norm(layer, batch_norm(norm, kChannels)), shape, residual);
  }

  Value residual_block(Value x, const Module& block, int stride) const {
    const Value hidden = conv(x, block / "conv1", block / "bn1", {.stride = stride});
    if (stride > 1)
      x = conv(x, block / "shortcut.0", block / "shortcut.1", {.size = 1, .stride = 2, .has_relu = false});
    return conv(hidden, block / "conv2", block / "bn2", {}, x);
  }

  // [frames, 80] to [frames, 10 * kChannels]
  Value head(Value x, const Module& module) const {
    x = conv(x, module / "conv1", module / "bn1", {.bins = kMelBins, .keep_float = true});
    for (const char* layer : {"layer1", "layer2"})
      x = residual_block(residual_block(x, module / layer / 0, 2), module / layer / 1, 1);
    return conv(x, module / "conv2", module / "bn2", {.stride = 2});
  }

  // [frames, 10 * kChannels] to [frames / 2, kBottleneck]
  Value time_delay(Value x, Space rows, const Module& module) const {
    constexpr int kTaps = 5;
    const Affine layer = framed_layer(module / "linear", kBottleneck, x.columns / kChannels, kChannels, kTaps);
    return g.linear(g.frame((module / "frames").name(), x, rows, {kTaps, 2}),
                    with_norm(layer, batch_norm(module / "nonlinear.batchnorm", kBottleneck)), {Activation::relu});
  }

  Value norm_relu(const std::vector<Value>& parts, const Module& module) const {
    int columns = 0;
    for (const Value part : parts) columns += part.columns;
    return g.batch_norm_relu(parts, batch_norm(module / "batchnorm", columns));
  }

  // From all that its block has so far, to [rows, kChannels].
  Value dense_layer(const std::vector<Value>& parts, const Module& layer, int dilation) const {
    const Value x = norm_relu(parts, layer / "nonlinear1");
    const Affine narrow = (layer / "linear1").dense(kBottleneck, x.columns, false);
    const Value hidden =
        g.linear(x, with_norm(narrow, batch_norm(layer / "nonlinear2.batchnorm", kBottleneck)), {Activation::relu});
    // The context is the mean of the piece plus that of its current 2 s, which here are the same.
    const Module cam = layer / "cam_layer";
    Value mask = g.pool((cam / "context").name(), hidden, pieces, false);
    mask = g.linear(mask, doubled((cam / "linear1").dense(kBottleneck / 2, kBottleneck)),
                    {.activation = Activation::relu, .keep_float = true});
    mask = g.linear(mask, (cam / "linear2").dense(kChannels, kBottleneck / 2), {.keep_float = true});
    return g.gated_taps(cam.name(), g.linear(hidden, taps_layer(cam / "linear_local", kChannels, kBottleneck, 3)), mask,
                        dilation);
  }

  Value dense_block(Value x, const Module& root, int block, int layers) const {
    std::vector<Value> parts{x};
    for (int layer = 0; layer < layers; ++layer)
      parts.push_back(dense_layer(parts, root / layer_name(block, layer), block == 0 ? 1 : 2));
    const Module transit = root / fmt::format("xvector.transit{}", block + 1);
    x = norm_relu(parts, transit / "nonlinear");
    return g.linear(x, (transit / "linear").dense(x.columns / 2, x.columns, false));
  }

  // [rows, size] to [pieces, kEmbeddingSize]
  Value embedding(Value x, const Module& module) const {
    x = g.pool((module / "stats").name(), norm_relu({x}, module / "out_nonlinear"), pieces, true);
    const Affine norm = batch_norm(module / "dense.nonlinear.batchnorm", kEmbeddingSize, false);
    return g.linear(x, with_norm((module / "dense.linear").dense(kEmbeddingSize, x.columns, false), norm),
                    {.keep_float = true});
  }
};

class Model final : public SpeakerModel {
 public:
  Model(const std::vector<int>& block_sizes, const Module& root) {
    Builder g(program_);
    graph_ = g.begin("encoder");
    pieces_ = g.space(kPassPieces);
    rows_ = g.space((kPassFrames + kPassPieces) / 2);
    frames_ = g.space(kPassFrames);
    input_ = g.input("frames", frames_, kFrameSamples);
    const Layers layers{g, pieces_};
    Value x = layers.head(filter_bank(g, input_, frames_), root / "head");
    x = layers.time_delay(x, rows_, root / "xvector.tdnn");
    for (int block = 0; block < kBlocks; ++block) x = layers.dense_block(x, root, block, block_sizes[block]);
    output_ = g.output(layers.embedding(x, root / "xvector"));
  }

  const Program& program() const override { return program_; }
  BatchLimits limits() const override { return {kPassFrames, kPassFrames, kPassPieces, kPassPieces}; }

  std::vector<ChunkShape> shapes() const override {
    const int frames = rows_for(kMostSamples);
    return {{{pieces_.id, 1}, {rows_.id, halved(frames)}, {frames_.id, frames}}};
  }

  int rows_for(std::size_t samples) const override {
    return static_cast<int>(std::clamp(samples, kFewestSamples, kMostSamples) - kFrameSamples) / kHopSamples + 1;
  }

  std::vector<Embedding> embed(std::span<const std::span<const float>> pieces, Executor& executor) const override {
    std::vector<int> frames;
    std::vector<int> rows;
    for (const std::span<const float> piece : pieces)
      rows.push_back(halved(frames.emplace_back(rows_for(piece.size()))));
    executor.set_lengths(frames_, frames);
    executor.set_lengths(rows_, rows);
    executor.set_lengths(pieces_, std::vector(pieces.size(), 1));
    for (int row = 0; const std::span<const float> piece : pieces) row += write_frames(piece, row, executor);
    executor.run(graph_);
    std::span<const float> values = executor.read(output_);
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
      throw Error(ErrorCode::bad_model, "it gives embeddings that are not numbers");
    std::vector<Embedding> embeddings;
    for (; !values.empty(); values = values.subspan(kEmbeddingSize))
      embeddings.emplace_back(values.begin(), values.begin() + kEmbeddingSize);
    return embeddings;
  }

 private:
  // Returns how many.
  int write_frames(std::span<const float> piece, int first_row, Executor& executor) const {
    std::vector<float> padded;
    if (piece.size() < kFewestSamples) {
      padded.assign(piece.begin(), piece.end());
      padded.resize(kFewestSamples);
      piece = padded;
    }
    const int count = rows_for(piece.size());
    for (int frame = 0; frame < count; ++frame)
      executor.write(input_, first_row + frame, emphasised_frame(piece.subspan(std::size_t{kHopSamples} * frame)));
    return count;
  }

  Program program_;
  GraphId graph_;
  Space pieces_, rows_, frames_;
  Value input_, output_;
};

}  // namespace

nlohmann::json describe(const std::filesystem::path& folder) {
  const Checkpoint weights(folder);
  std::vector<int> sizes(kBlocks, 1);
  for (int block = 0; block < kBlocks; ++block) {
    while (weights.contains(layer_name(block, sizes[block]) + ".linear1.weight")) ++sizes[block];
  }
  return {{"block_sizes", sizes}};
}

std::unique_ptr<Network> build(const nlohmann::json& description, const Module& root, Capacity /*capacity*/) {
  const Settings settings(description, "its description");
  const std::vector<int> sizes = settings.integers("block_sizes", 1, kMostLayers);
  if (sizes.size() != kBlocks) settings.refuse("block_sizes", "three numbers");
  return std::make_unique<Model>(sizes, root);
}

}  // namespace voxmill::campplus
