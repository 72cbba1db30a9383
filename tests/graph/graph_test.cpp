#include <algorithm>
#include <span>

#include "graph/builder.h"
#include "graph/program.h"
#include "support/errors.h"
#include "support/seeded_check.h"

namespace voxmill {
namespace {

using test::FailsWith;

Affine dense(const std::string& name, int outputs, int inputs) { return {name, {name + ".weight", outputs, inputs}}; }

TEST(Builder, NamesTheNodeWhoseOperandsDoNotFit) {
  Program program;
  Builder g(program);
  g.begin("graph");
  const Value x = g.input("x", g.space(4), 8);
  const Value elsewhere = g.input("elsewhere", g.space(4), 8);
  EXPECT_THAT([&] { g.linear(x, dense("narrow", 8, 7)); }, FailsWith(ErrorCode::internal, "narrow"));
  EXPECT_THAT([&] { g.linear(x, dense("odd", 7, 8), {Activation::glu}); }, FailsWith(ErrorCode::internal, "odd"));
  EXPECT_THAT([&] { g.add_relu("apart", x, elsewhere); }, FailsWith(ErrorCode::internal, "apart"));
}

TEST(MemoryPlan, AChainNeedsTwoValuesHoweverLong) {
  Program program;
  Builder g(program);
  g.begin("chain");
  Value x = g.input("x", g.space(10), 16);
  for (int layer = 0; layer < 50; ++layer) x = g.linear(x, dense("layer", 16, 16));
  g.output(x);
  EXPECT_EQ(plan_memory(program).arena_bytes, sizeof(float) * 2 * 10 * 16);
}

TEST(MemoryPlan, NoValueIsOverwrittenBeforeItsLastReader) {
  EXPECT_TRUE(test::seeded_check([] {
    Program program;
    Builder g(program);
    g.begin("random");
    const Space rows = g.space(*rc::gen::inRange(1, 9));
    std::vector<Value> values = {g.input("a", rows, 5), g.input("b", rows, 40)};
    for (int left = *rc::gen::inRange(1, 30); left > 0; --left) {
      const Value input = *rc::gen::elementOf(values);
      const Value residual = *rc::gen::arbitrary<bool>() ? *rc::gen::elementOf(values) : Value{};
      const int outputs = residual ? residual.columns : *rc::gen::inRange(1, 60);
      values.push_back(g.linear(input, dense("layer", outputs, input.columns), {.residual = residual}));
    }
    const Value output = g.output(*rc::gen::elementOf(values));

    const MemoryPlan plan = plan_memory(program);
    std::vector<int> owners(plan.arena_bytes / sizeof(float));
    const auto place_of = [&](Value value) {
      const std::size_t first = plan.offsets[value.tensor] / sizeof(float);
      const std::size_t count = static_cast<std::size_t>(program[value].rows) * value.columns;
      RC_ASSERT(plan.offsets[value.tensor] % MemoryPlan::kAlignment == 0U);
      RC_ASSERT(first + count <= owners.size());
      return std::span(owners).subspan(first, count);
    };
    const auto write = [&](Value value) { std::ranges::fill(place_of(value), value.tensor); };
    const auto is_whole = [&](Value value) {
      return std::ranges::all_of(place_of(value), [&](int owner) { return owner == value.tensor; });
    };
    std::ranges::for_each(program.graphs[0].inputs, write);
    for (const Node& node : program.graphs[0].nodes) {
      write(node.result);
      RC_ASSERT(std::ranges::all_of(node.reads, is_whole));
    }
    RC_ASSERT(is_whole(output));
  }));
}

}  // namespace
}  // namespace voxmill
