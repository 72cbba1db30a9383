#include "lab/op_checks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "backends/reference/reference_backend.h"
#include "base/ascii.h"

namespace voxmill {
namespace {

constexpr std::array kLengths = {1, 37, 0, 2, 18};
constexpr int kRows = std::accumulate(kLengths.begin(), kLengths.end(), 0);
constexpr int kLongest = 37;
constexpr int kColumns = 70;

class OddProgram : public RandomProgram {
 public:
  // A GPU then pads the rows to a bucket.
  OddProgram() : RandomProgram(23) {}

  // Its sequences are kLengths, each passed through `length_for`.
  Space space(const std::function<int(int)>& length_for = std::identity()) {
    std::vector<int> lengths(kLengths.size());
    std::ranges::transform(kLengths, lengths.begin(), length_for);
    return space_of(lengths);
  }

  Value input(Space rows, int columns = kColumns) { return RandomProgram::input(rows, columns); }

  Value countdown(Space rows) {
    return indices(rows, 1, [](int row, int /*column*/) { return kRows - 1 - row; });
  }
};

Value frame(OddProgram& t) {
  const Value samples = t.input(t.space([](int frames) { return 11 * frames; }), 1);
  return t.g.frame("frame", samples, t.space(), {26, 10, 0.97F});
}

Value mirrored_frame(OddProgram& t) {
  const Value rows = t.input(t.space([](int frames) { return 2 * frames; }), 3);
  return t.g.frame("frame", rows, t.space(), {.size = 5, .hop = 2, .mirrors = true});
}

Value floor(OddProgram& t) {
  const Value input = t.input(t.space());
  return t.g.floor("floor", t.space([](int length) { return length + 2; }), {input, 1.5F, -0.6F, 1});
}

// More rows than a back end is likely to multiply at once.
Value tall_linear(OddProgram& t) {
  const Space rows = t.space([](int length) { return 20 * length; });
  const Affine layer = t.layer(5, 9, 5);
  const Value residual = t.input(rows, 5);
  return t.g.linear(t.input(rows, 9), layer, {.residual = residual});
}

template <Activation Kind, bool KeepFloat>
Value linear(OddProgram& t) {
  const Space rows = t.space();
  Affine layer = t.layer(134, kColumns, 134);
  if (Kind == Activation::log) layer.bias = t.weight(1, 134, 20, 30);
  const Value residual = t.input(rows, is_paired(Kind) ? 67 : 134);
  return t.g.linear(t.input(rows, kColumns + 5).slice(3, kColumns), layer, {Kind, 1.5F, residual, KeepFloat});
}

Value normalize(OddProgram& t) { return t.g.normalize("normalize", t.input(t.space()), 1e-5F); }

// Like the mel bins above a telephone's band.
Value normalize_faint(OddProgram& t) {
  const Value table = t.g.table(t.weight(kRows, kColumns, -16.636F, -16.635F));
  return t.g.normalize("normalize", t.g.gather(table, t.countdown(t.space())), 1e-5F);
}

Value subsample(OddProgram& t) {
  constexpr int kChannels = 19;
  const auto conv = [&] { return t.layer(9, kChannels, kChannels); };
  const auto mix = [&] { return t.layer(kChannels, kChannels, kChannels); };
  const Value image = t.input(t.space([](int length) { return 3 * length; }), 21);
  const Space rows = t.space([](int length) { return halved(3 * length, 3); });
  const Affine first = conv();
  return t.g.subsample(image, rows, first, {{conv(), mix()}, {conv(), mix()}});
}

Value layer_norm(OddProgram& t) {
  const Affine layer = t.layer(1, kColumns, kColumns);
  return t.g.layer_norm(t.input(t.space()), layer, 1e-5F);
}

Value attention(OddProgram& t) {
  const Value qkv = t.input(t.space([](int length) { return 4 * length; }), 3 * kColumns);
  return t.g.attention("attention", qkv.slice(0, kColumns), qkv.slice(kColumns, kColumns),
                       qkv.slice(2 * kColumns, kColumns), 2);
}

// Queries, and their views of a full cache with two heads of `size`. Query i sees up to 1 + i % `runs` runs.
std::pair<Value, op::CacheView> cached(OddProgram& t, int runs, int run, int size = kColumns) {
  const Space rows = t.space();
  const Value cache = t.g.cache("cache", kRows, 2 * size, 2);
  const Value indices = t.countdown(rows);
  t.g.store(t.input(rows, 4 * size), cache, indices);
  const Value places = t.indices(rows, runs, [&](int row, int column) {
    return column > row % runs ? -1 : (row + 7 * column) % (kRows - run + 1);
  });
  return {t.input(rows, 2 * size), {cache, places, run}};
}

template <int Runs, int Run, int Size = kColumns>
Value cached_attention(OddProgram& t) {
  const auto [queries, view] = cached(t, Runs, Run, Size);
  return t.g.cached_attention("attention", queries, view);
}

Value attention_scores(OddProgram& t) {
  const auto [queries, view] = cached(t, 1, 19);
  return t.g.attention_scores("scores", queries, view, {1, 0});
}

Value relative_attention(OddProgram& t) {
  constexpr int kHeads = 2;
  const Value qkv = t.input(t.space(), 3 * kColumns);
  return t.g.relative_attention(
      qkv.slice(0, kColumns), qkv.slice(kColumns, kColumns), qkv.slice(2 * kColumns, kColumns),
      {"attention", kHeads, t.weight(kHeads, kColumns / kHeads), t.weight(kHeads, kColumns / kHeads),
       t.weight(kHeads * (2 * kLongest - 1), kColumns / kHeads)});
}

Value depthwise_conv1d(OddProgram& t) {
  const Affine layer = t.layer(9, kColumns, kColumns);
  return t.g.depthwise_conv1d(t.input(t.space()), layer);
}

Value store_and_gather(OddProgram& t) {
  const Space rows = t.space();
  const Value indices = t.countdown(rows);
  const Value state = t.g.state("state", 64, kColumns);
  t.g.store(t.input(rows), state, indices);
  return t.g.gather(state, indices);
}

Value gather_and_add(OddProgram& t) {
  const Space rows = t.space();
  const Value table = t.g.narrowable_table(t.weight(kRows, kColumns));
  const Value indices = t.countdown(rows);
  return t.g.gather(table, indices, t.input(rows));
}

Value lstm_cell(OddProgram& t) {
  const Value both = t.input(t.space(), 5 * kColumns);
  return t.g.lstm_cell("cell", both.slice(0, 4 * kColumns), both.slice(4 * kColumns, kColumns));
}

Value add_relu(OddProgram& t) {
  const Value both = t.input(t.space(), 2 * kColumns);
  return t.g.add_relu("add_relu", both.slice(0, kColumns), both.slice(kColumns, kColumns));
}

Value select(OddProgram& t) { return t.g.select("select", t.input(t.space()).slice(3, 65)); }

template <int Columns>
Value select_several(OddProgram& t) {
  const Space rows = t.space();
  const Value masks = t.g.table(t.weight(kRows, Columns, -5, 0));
  const Value mask_rows = t.countdown(rows);
  return t.g.select("select", t.input(rows, Columns), {7, masks, mask_rows});
}

template <int Size, int Stride, int Channels, bool HasResidual, bool HasRelu = true>
Value conv2d(OddProgram& t) {
  constexpr int kBins = 23;
  const Space rows = t.space();
  const Affine layer = t.layer(32, Size * Size * Channels, 32);
  const Value residual = HasResidual ? t.input(rows, divide_up(kBins, Stride) * 32) : Value{};
  const Value image = t.input(rows, kBins * Channels);
  return t.g.conv2d(t.g.add_relu("positive", image, image), layer, {kBins, Size, Stride, HasRelu, Channels == 1},
                    residual);
}

Value batch_norm_relu(OddProgram& t) {
  const Space rows = t.space();
  const Affine layer = t.layer(1, kColumns + 37, kColumns + 37);
  return t.g.batch_norm_relu({t.input(rows), t.input(rows, 40).slice(3, 37)}, layer);
}

Value center(OddProgram& t) { return t.g.center("center", t.input(t.space())); }

Value pool_and_gate(OddProgram& t) {
  const Value taps = t.input(t.space(), 3 * kColumns);
  const Value gates = t.g.pool("pool", taps.slice(0, kColumns / 2), t.space([](int /*length*/) { return 1; }), true);
  return t.g.gated_taps("gated_taps", taps, gates, 2);
}

// The cases below have round sizes and several nodes. There a back end may fuse, and keep what lies between narrow.
constexpr int kRound = 64;

Value round_linear(OddProgram& t, Value input, int outputs, const LinearOptions& options = {}) {
  return t.g.linear(input, t.layer(outputs, input.columns, outputs), options);
}

Value round_relu(OddProgram& t) { return round_linear(t, t.input(t.space(), kRound), kRound, {Activation::relu}); }

template <Activation Kind>
Value feed_forward(OddProgram& t) {
  const Value input = t.input(t.space(), kRound);
  const Value normed = t.g.layer_norm(input, {"norm", t.weight(1, kRound, 1, 2), t.weight(1, kRound)}, 1e-5F);
  return round_linear(t, round_linear(t, normed, 2 * kRound, {Kind}), kRound, {.scale = 0.5F, .residual = input});
}

Value convolution(OddProgram& t) {
  const Value gated = round_linear(t, t.input(t.space(), kRound), 2 * kRound, {Activation::glu});
  return round_linear(t, t.g.depthwise_conv1d(gated, t.layer(9, kRound, kRound)), kRound);
}

template <int HeadSize, bool IsRelative>
Value self_attention(OddProgram& t) {
  constexpr int kSize = 2 * HeadSize;
  const Value qkv = round_linear(t, t.input(t.space([](int length) { return 4 * length; }), kRound), 3 * kSize);
  const auto part = [&](int number) { return qkv.slice(number * kSize, kSize); };
  if (!IsRelative) return round_linear(t, t.g.attention("attention", part(0), part(1), part(2), 2), kRound);
  AttentionWeights weights{"attention", 2, t.weight(1, kSize), t.weight(1, kSize),
                           t.weight(2 * (8 * kLongest - 1), HeadSize, -1, 1)};
  return round_linear(t, t.g.relative_attention(part(0), part(1), part(2), std::move(weights)), kRound);
}

struct Case {
  const char* name;
  Value (*build)(OddProgram&);
};

static_assert(std::variant_size_v<Op> == 20, "a new op needs a case here");
constexpr Case kCases[] = {
    {"frame", frame},
    {"frame, mirrored", mirrored_frame},
    {"linear", linear<Activation::none, false>},
    {"linear, relu", linear<Activation::relu, false>},
    {"linear, silu", linear<Activation::silu, false>},
    {"linear, gelu", linear<Activation::gelu, false>},
    {"linear, tall", tall_linear},
    {"linear, glu", linear<Activation::glu, false>},
    {"float linear, power", linear<Activation::power, true>},
    {"float linear, magnitude", linear<Activation::magnitude, true>},
    {"float linear, log", linear<Activation::log, true>},
    {"normalize", normalize},
    {"normalize, faint", normalize_faint},
    {"floor", floor},
    {"subsample", subsample},
    {"layer_norm", layer_norm},
    {"attention", attention},
    {"attention, relative", relative_attention},
    {"cached, one run", cached_attention<1, 37>},
    {"cached, listed rows", cached_attention<21, 1>},
    {"cached, long", cached_attention<9, 37, 64>},
    {"attention_scores", attention_scores},
    {"depthwise_conv1d", depthwise_conv1d},
    {"store and gather", store_and_gather},
    {"gather and add", gather_and_add},
    {"lstm_cell", lstm_cell},
    {"add_relu", add_relu},
    {"select", select},
    {"select, several", select_several<kColumns>},
    {"select, among many", select_several<8500>},
    {"conv2d, one channel", conv2d<3, 1, 1, false>},
    {"conv2d, residual", conv2d<3, 1, 32, true>},
    {"conv2d, stride 2", conv2d<3, 2, 32, false>},
    {"conv2d, pointwise", conv2d<1, 2, 32, true, false>},
    {"batch_norm_relu", batch_norm_relu},
    {"center", center},
    {"pool and gated_taps", pool_and_gate},
    {"round linear, relu", round_relu},
    {"feed-forward, relu", feed_forward<Activation::relu>},
    {"feed-forward, silu", feed_forward<Activation::silu>},
    {"feed-forward, gelu", feed_forward<Activation::gelu>},
    {"convolution", convolution},
    {"heads of 64", self_attention<64, false>},
    {"heads of 128", self_attention<128, false>},
    {"heads of 128, relative", self_attention<128, true>},
};

double least_decibels_of(Precision precision) {
  if (precision == Precision::float32) return 100;
  return precision == Precision::float16 ? 58 : precision == Precision::bfloat16 ? 40 : 34;
}

}  // namespace

OpCheck check_program(std::string name, const RandomProgram& random, const BackendMaker& make_backend,
                      Precision precision, const Device& device) {
  constexpr double kLeastInInt16 = 65;
  const NumberFormats formats = device.formats(random.program, precision);
  const double least = !formats.narrowed.empty()   ? least_decibels_of(precision)
                       : !formats.in_int16.empty() ? kLeastInInt16
                                                   : least_decibels_of(Precision::float32);
  // A GPU launches the first run kernel by kernel, captures the second and replays the third.
  constexpr std::array kRuns{"wrong values", "wrong values when it is captured", "wrong values when it is replayed"};
  const int turns = device.is_host() || device.has_static_shapes ? 1 : 3;
  OpCheck check{std::move(name), NAN, least};
  try {
    const auto found = random.run(make_backend, 3, turns);
    const auto expected = random.run(make_reference_backend, 1, turns);
    for (int turn = 0; turn < turns && check.passed(); ++turn) {
      const double decibels = decibels_of(expected[turn], found[turn]);
      check.decibels = decibels >= check.decibels ? check.decibels : decibels;
      if (std::isnan(decibels) || decibels < least) check.fault = kRuns.at(turn);
    }
    if (check.passed() && random.run(make_backend, 1)[0] != found[0]) check.fault = "two runs differ";
  } catch (const Error& error) {
    check.fault = error.what();
  }
  return check;
}

std::vector<OpCheck> check_ops(const BackendMaker& make_backend, Precision precision, const Device& device,
                               const OpCheckObserver& observer) {
  std::vector<OpCheck> checks;
  for (const Case& one : kCases) {
    OddProgram odd;
    odd.g.output(one.build(odd));
    const auto is_lacked = [&](const Node& node) { return is_among(name_of(node.op), device.lacked_ops); };
    if (std::ranges::any_of(odd.program.graphs[0].nodes, is_lacked)) continue;
    observer.on_start(one.name);
    observer.on_end(checks.emplace_back(check_program(one.name, odd, make_backend, precision, device)));
  }
  return checks;
}

}  // namespace voxmill
