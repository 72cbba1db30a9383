#include "lab/op_checks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "backends/reference/reference_backend.h"
#include "graph/builder.h"

namespace voxmill {
namespace {

constexpr double kFloatDecibels = 100;
constexpr double kInt8Decibels = 34;

constexpr std::array kLengths = {1, 37, 0, 2, 18};
constexpr int kRows = std::accumulate(kLengths.begin(), kLengths.end(), 0);
constexpr int kLongest = 37;
constexpr int kColumns = 70;

std::vector<float> random_values(int count, std::size_t seed, float least, float most) {
  std::mt19937 random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution(least, most)(random);
  return values;
}

// A program of one graph, with random weights and inputs.
class Trial {
 public:
  Trial() { g.begin("trial"); }

  // Its sequences are kLengths, each passed through `length_for`.
  Space space(const std::function<int(int)>& length_for = std::identity()) {
    std::vector<int>& lengths = lengths_.emplace_back(kLengths.size());
    std::ranges::transform(kLengths, lengths.begin(), length_for);
    return g.space(std::reduce(lengths.begin(), lengths.end()));
  }

  Value input(Space rows, int columns = kColumns) { return g.input(new_name(), rows, columns); }

  Value indices(Space rows, int columns, const std::function<int(int row, int column)>& index_at) {
    const Value value = input(rows, columns);
    for (int at = 0; at < program[value].rows * columns; ++at)
      indices_[value.tensor].push_back(index_at(at / columns, at % columns));
    return value;
  }

  Value countdown(Space rows) {
    return indices(rows, 1, [](int row, int /*column*/) { return kRows - 1 - row; });
  }

  Weight weight(int rows, int columns, float least = -0.3F, float most = 0.3F) {
    return {new_name(), rows, columns, [=, seed = names_] { return random_values(rows * columns, seed, least, most); }};
  }

  Affine layer(int rows, int columns, int biases) { return {new_name(), weight(rows, columns), weight(1, biases)}; }

  std::vector<float> run(const BackendMaker& make_backend) const {
    const std::unique_ptr<Backend> backend = make_backend(program);
    // Wider than its one thread, so that work is split as it would be among several.
    Team team(3);
    const std::unique_ptr<Executor> executor = backend->make_executor(team, {});
    for (int id = 0; id < std::ssize(lengths_); ++id) executor->set_lengths({id}, lengths_[id]);
    for (const Value input : program.graphs[0].inputs) {
      const int rows = program[input].rows;
      if (indices_.contains(input.tensor)) {
        executor->write_indices(input, indices_.at(input.tensor));
      } else {
        executor->write(input, 0, random_values(rows * input.columns, input.tensor, -1, 1));
      }
    }
    executor->run({0});
    const std::span<const float> result = executor->read(program.graphs[0].outputs[0]);
    return {result.begin(), result.end()};
  }

  Program program;
  Builder g{program};

 private:
  std::string new_name() { return std::to_string(++names_); }

  std::vector<std::vector<int>> lengths_;
  std::map<int, std::vector<int>> indices_;  // by tensor
  std::size_t names_ = 100;
};

Value frame(Trial& t) {
  const Value samples = t.input(t.space([](int frames) { return 11 * frames; }), 1);
  return t.g.frame("frame", samples, t.space(), {26, 10, 0.97F});
}

Value mirrored_frame(Trial& t) {
  const Value rows = t.input(t.space([](int frames) { return 2 * frames; }), 3);
  return t.g.frame("frame", rows, t.space(), {.size = 5, .hop = 2, .mirrors = true});
}

Value floor(Trial& t) {
  const Value input = t.input(t.space());
  return t.g.floor("floor", t.space([](int length) { return length + 2; }), {input, 1.5F, -0.6F, 1});
}

// More rows than a back end is likely to multiply at once.
Value tall_linear(Trial& t) {
  const Space rows = t.space([](int length) { return 20 * length; });
  const Affine layer = t.layer(5, 9, 5);
  const Value residual = t.input(rows, 5);
  return t.g.linear(t.input(rows, 9), layer, {.residual = residual});
}

template <Activation Kind, bool KeepFloat>
Value linear(Trial& t) {
  const Space rows = t.space();
  Affine layer = t.layer(134, kColumns, 134);
  if (Kind == Activation::log) layer.bias = t.weight(1, 134, 20, 30);
  const Value residual = t.input(rows, is_paired(Kind) ? 67 : 134);
  return t.g.linear(t.input(rows, kColumns + 5).slice(3, kColumns), layer, {Kind, 1.5F, residual, KeepFloat});
}

Value normalize(Trial& t) { return t.g.normalize("normalize", t.input(t.space()), 1e-5F); }

Value subsample(Trial& t) {
  constexpr int kChannels = 19;
  const auto conv = [&] { return t.layer(9, kChannels, kChannels); };
  const auto mix = [&] { return t.layer(kChannels, kChannels, kChannels); };
  const Value image = t.input(t.space([](int length) { return 3 * length; }), 21);
  const Space rows = t.space([](int length) { return halved(3 * length, 3); });
  const Affine first = conv();
  return t.g.subsample(image, rows, first, {{conv(), mix()}, {conv(), mix()}});
}

Value layer_norm(Trial& t) {
  const Affine layer = t.layer(1, kColumns, kColumns);
  return t.g.layer_norm(t.input(t.space()), layer, 1e-5F);
}

Value attention(Trial& t) {
  const Value qkv = t.input(t.space([](int length) { return 4 * length; }), 3 * kColumns);
  return t.g.attention("attention", qkv.slice(0, kColumns), qkv.slice(kColumns, kColumns),
                       qkv.slice(2 * kColumns, kColumns), 2);
}

// Queries, and their views of a full cache with two heads of kColumns. Query i sees up to 1 + i % `runs` runs.
std::pair<Value, op::CacheView> cached(Trial& t, int runs, int run) {
  const Space rows = t.space();
  const Value cache = t.g.cache("cache", kRows, 2 * kColumns, 2);
  const Value indices = t.countdown(rows);
  t.g.store(t.input(rows, 4 * kColumns), cache, indices);
  const Value places = t.indices(rows, runs, [&](int row, int column) {
    return column > row % runs ? -1 : (row + 7 * column) % (kRows - run + 1);
  });
  return {t.input(rows, 2 * kColumns), {cache, places, run}};
}

template <int Runs, int Run>
Value cached_attention(Trial& t) {
  const auto [queries, view] = cached(t, Runs, Run);
  return t.g.cached_attention("attention", queries, view);
}

Value attention_scores(Trial& t) {
  const auto [queries, view] = cached(t, 1, 19);
  return t.g.attention_scores("scores", queries, view, {1, 0});
}

Value relative_attention(Trial& t) {
  constexpr int kHeads = 2;
  const Value qkv = t.input(t.space(), 3 * kColumns);
  return t.g.relative_attention(qkv.slice(0, kColumns), qkv.slice(kColumns, kColumns),
                                qkv.slice(2 * kColumns, kColumns),
                                {"attention", kHeads, t.weight(1, kColumns), t.weight(1, kColumns),
                                 t.weight(kHeads * (2 * kLongest - 1), kColumns / kHeads)});
}

Value depthwise_conv1d(Trial& t) {
  const Affine layer = t.layer(9, kColumns, kColumns);
  return t.g.depthwise_conv1d(t.input(t.space()), layer);
}

Value store_and_gather(Trial& t) {
  const Space rows = t.space();
  const Value indices = t.countdown(rows);
  const Value state = t.g.state("state", 64, kColumns);
  t.g.store(t.input(rows), state, indices);
  return t.g.gather(state, indices);
}

Value gather_and_add(Trial& t) {
  const Space rows = t.space();
  const Value table = t.g.narrowable_table(t.weight(kRows, kColumns));
  const Value indices = t.countdown(rows);
  return t.g.gather(table, indices, t.input(rows));
}

Value lstm_cell(Trial& t) {
  const Value both = t.input(t.space(), 5 * kColumns);
  return t.g.lstm_cell("cell", both.slice(0, 4 * kColumns), both.slice(4 * kColumns, kColumns));
}

Value add_relu(Trial& t) {
  const Value both = t.input(t.space(), 2 * kColumns);
  return t.g.add_relu("add_relu", both.slice(0, kColumns), both.slice(kColumns, kColumns));
}

Value select(Trial& t) { return t.g.select("select", t.input(t.space()).slice(3, 65)); }

Value select_several(Trial& t) {
  const Space rows = t.space();
  const Value masks = t.g.table(t.weight(kRows, kColumns, -5, 0));
  const Value mask_rows = t.countdown(rows);
  return t.g.select("select", t.input(rows), {7, masks, mask_rows});
}

struct Case {
  const char* name;
  Value (*build)(Trial&);
  bool may_narrow = false;
};

static_assert(std::variant_size_v<Op> == 15, "a new op needs a case here");
constexpr Case kCases[] = {
    {"frame", frame},
    {"frame, mirrored", mirrored_frame},
    {"linear", linear<Activation::none, false>, true},
    {"linear, relu", linear<Activation::relu, false>, true},
    {"linear, silu", linear<Activation::silu, false>, true},
    {"linear, gelu", linear<Activation::gelu, false>, true},
    {"linear, tall", tall_linear, true},
    {"linear, glu", linear<Activation::glu, false>, true},
    {"float linear, power", linear<Activation::power, true>},
    {"float linear, log", linear<Activation::log, true>},
    {"normalize", normalize},
    {"floor", floor},
    {"subsample", subsample},
    {"layer_norm", layer_norm},
    {"attention", attention, true},
    {"attention, relative", relative_attention},
    {"cached, one run", cached_attention<1, 37>, true},
    {"cached, listed rows", cached_attention<21, 1>, true},
    {"attention_scores", attention_scores, true},
    {"depthwise_conv1d", depthwise_conv1d},
    {"store and gather", store_and_gather},
    {"gather and add", gather_and_add, true},
    {"lstm_cell", lstm_cell},
    {"add_relu", add_relu},
    {"select", select},
    {"select, several", select_several},
};

// Not a number if the reference is all zeros and so proves nothing.
double decibels_of(const std::vector<float>& expected, const std::vector<float>& found) {
  double signal = 0;
  double noise = 0;
  for (std::size_t at = 0; at < expected.size(); ++at) {
    signal += std::pow(expected[at], 2);
    noise += std::pow(expected[at] - found.at(at), 2);
  }
  return 10 * std::log10(signal / noise);
}

}  // namespace

std::vector<OpCheck> check_ops(const BackendMaker& make_backend, Precision precision) {
  std::vector<OpCheck> checks;
  for (const Case& one : kCases) {
    Trial trial;
    trial.g.output(one.build(trial));
    checks.push_back({one.name, decibels_of(trial.run(make_reference_backend), trial.run(make_backend)),
                      one.may_narrow && precision == Precision::int8 ? kInt8Decibels : kFloatDecibels});
  }
  return checks;
}

}  // namespace voxmill
