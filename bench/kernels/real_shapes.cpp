#include "real_shapes.h"

#include <memory>

namespace voxmill::bench {
namespace {

using Lengths = std::vector<int>;

// Drawing the values takes longer than packing them, so all layers share them.
class SharedValues {
 public:
  Affine layer(RandomProgram& p, int rows, int columns, int biases) {
    Affine layer = p.layer(rows, columns, biases);
    layer.weight = sharing(layer.weight);
    return layer;
  }

  Weight sharing(Weight weight) {
    if (!values_) values_ = std::make_shared<const std::vector<float>>(weight.load());
    weight.load = [values = values_] { return *values; };
    return weight;
  }

 private:
  std::shared_ptr<const std::vector<float>> values_;
};

template <typename Layer>
Value last_of(int layers, const Layer& layer) {
  while (--layers > 0) layer();
  return layer();
}

auto linear(int rows, int inputs, int outputs, const LinearOptions& options, bool has_residual = false) {
  return [=](RandomProgram& p, int layers) {
    const Space space = p.space_of({rows});
    const Value input = p.input(space, inputs);
    LinearOptions own = options;
    if (has_residual) own.residual = p.input(space, outputs);
    SharedValues shared;
    return last_of(layers, [&] { return p.g.linear(input, shared.layer(p, outputs, inputs, outputs), own); });
  };
}

auto attention(const Lengths& lengths, int heads, int size, bool is_relative) {
  return [=](RandomProgram& p, int layers) {
    constexpr int kPositions = 2 * 375 - 1;
    const Value qkv = p.input(p.space_of(lengths), 3 * size);
    const Value queries = qkv.slice(0, size);
    const Value keys = qkv.slice(size, size);
    const Value values = qkv.slice(2 * size, size);
    SharedValues shared;
    return last_of(layers, [&] {
      if (!is_relative) return p.g.attention("attention", queries, keys, values, heads);
      const Weight positions = shared.sharing(p.weight(heads * kPositions, size / heads));
      return p.g.relative_attention(queries, keys, values,
                                    {"attention", heads, p.weight(1, size), p.weight(1, size), positions});
    });
  };
}

// Its time includes storing the caches once, as a window's does.
Value cross_attention(RandomProgram& p, int layers) {
  constexpr int kWindows = 8;
  constexpr int kRows = 1500;
  constexpr int kSize = 512;
  constexpr int kSteps = 10;
  const Space heard = p.space_of({kWindows * kRows});
  const Space asking = p.space_of({kWindows});
  const Value rows = p.input(heard, 2 * kSize);
  const Value places = p.indices(heard, 1, [](int row, int /*column*/) { return row; });
  const Value windows = p.indices(asking, 1, [](int row, int /*column*/) { return row * kRows; });
  const Value queries = p.input(asking, kSize);
  std::vector<Value> caches(layers);
  for (Value& cache : caches) p.g.store(rows, cache = p.g.cache("cache", kWindows * kRows, kSize, 8), places);
  std::size_t step = 0;
  return last_of(layers * kSteps, [&] {
    return p.g.cached_attention("attention", queries, {caches[step++ % layers], windows, kRows});
  });
}

Value depthwise_conv1d(RandomProgram& p, int layers) {
  const Value input = p.input(p.space_of(Lengths(4, 125)), 1024);
  return last_of(layers, [&] { return p.g.depthwise_conv1d(input, p.layer(9, 1024, 1024)); });
}

Value layer_norm(RandomProgram& p, int layers) {
  const Value input = p.input(p.space_of({500}), 1024);
  return last_of(layers, [&] { return p.g.layer_norm(input, p.layer(1, 1024, 1024), 1e-5F); });
}

Value subsample(RandomProgram& p, int /*layers*/) {
  constexpr int kChannels = 256;
  const auto conv = [&] { return p.layer(9, kChannels, kChannels); };
  const auto mix = [&] { return p.layer(kChannels, kChannels, kChannels); };
  const Value image = p.input(p.space_of(Lengths(4, 1000)), 128);
  const Space rows = p.space_of(Lengths(4, 125));
  const Affine first = conv();
  return p.g.subsample(image, rows, first, {{conv(), mix()}, {conv(), mix()}});
}

}  // namespace

// A pass of Parakeet is four clips of 10 s, and a step of either search has eight rows.
std::vector<RealShape> real_shapes() {
  using enum Activation;
  return {{"parakeet/features", 2, linear(4000, 400, 514, {.activation = power, .keep_float = true})},
          {"parakeet/subsample", 1, subsample},
          {"parakeet/layer_norm", 48, layer_norm},
          {"parakeet/linear_widen", 12, linear(500, 1024, 4096, {silu})},
          {"parakeet/linear_narrow", 12, linear(500, 4096, 1024, {}, true)},
          {"parakeet/linear_gate", 24, linear(500, 1024, 2048, {glu})},
          {"parakeet/linear_square", 48, linear(500, 1024, 1024, {}, true)},
          {"parakeet/linear_joint", 8, linear(8, 640, 8198, {})},
          {"parakeet/attention", 12, attention(Lengths(4, 125), 8, 1024, true)},
          {"parakeet/attention_30s", 12, attention({375}, 8, 1024, true)},
          {"parakeet/depthwise_conv1d", 48, depthwise_conv1d},
          {"whisper-base/linear_widen", 6, linear(1500, 512, 2048, {gelu})},
          {"whisper-base/linear_narrow", 6, linear(1500, 2048, 512, {}, true)},
          {"whisper-base/linear_logits", 2, linear(8, 512, 51865, {})},
          {"whisper-base/attention", 2, attention({1500}, 8, 512, false)},
          {"whisper-base/cached_attention", 2, cross_attention},
          {"whisper-turbo/linear_widen", 4, linear(1500, 1280, 5120, {gelu})}};
}

}  // namespace voxmill::bench
