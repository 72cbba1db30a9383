#include "backends/cuda/runtime/node_launcher.h"

#include "base/error.h"

namespace voxmill::cuda {
namespace {

View view_of(std::byte* home, const Placement& place, int first_column, int columns) {
  return {home + place.offset + std::ptrdiff_t{first_column} * size_of(place.format), place.stride, columns,
          place.format, place.stride % 4 == 0 && first_column % 4 == 0};
}

}  // namespace

Space space_of(const Program& program, const Node& node) {
  return program[node.result ? node.result : node.reads.front()].space;
}

View NodeLauncher::view(Value value) const {
  if (!value) return {};
  return view_of(program_[value].is_weight() ? weights_ : replica_, layout_[value], value.first_column, value.columns);
}

View NodeLauncher::scratch(const Placement& place, int columns) const {
  return view_of(replica_ + layout_.scratch_offset(), place, 0, columns);
}

void NodeLauncher::queue_node(const Node& node) {
  launch_ = spaces_.launch(space_of(program_, node));
  if (launch_.most_rows == 0) return;
  try {
    std::visit([&](const auto& op) { apply(op, node.result); }, node.op);
  } catch (const Error& error) {
    throw Error(error.code(), "at {}, {}", node.name, error.what());
  }
}

void NodeLauncher::multiply(const Product& product) {
  if (multiplier_.queue(product, launch_.stream)) return;
  Product plain = product;
  plain.bias = plain.residual = {};
  plain.activation = Activation::none;
  static_cast<void>(multiplier_.queue(plain, launch_.stream));
  // The bias is scaled already, and no product has both an activation and a residual.
  start(job::Finish{product.result, product.bias, product.residual, product.result, product.activation, 1,
                    product.rows / launch_.most_rows});
}

void NodeLauncher::apply(const op::Linear& op, Value result) {
  const ProductPlan plan = layout_.plan_of(op, result);
  Product product{.input = view(op.input),
                  .weight = view(op.weight),
                  .rows = launch_.most_rows,
                  .outputs = layout_[op.weight].rows};
  if (plan.packs_input) {
    product.input = scratch(plan.packed, op.input.columns);
    start(job::Convert{view(op.input), product.input});
  }
  if (plan.is_fused) {
    product.bias = view(op.bias);
    product.residual = view(op.residual);
    product.result = view(result);
    product.activation = op.activation;
    product.scale = op.scale;
    return multiply(product);
  }
  product.result = scratch(plan.raw, program_[op.weight].rows);
  multiply(product);
  start(job::Finish{product.result, view(op.bias), view(op.residual), view(result), op.activation, op.scale});
}

void NodeLauncher::apply(const op::Subsample& op, Value result) {
  Placement image = layout_.image_of(op, result);
  const View convolved = scratch(image, op.bias.columns);
  image.offset = aligned_bytes(image);
  const View mixed = scratch(image, op.bias.columns);
  const int stages = static_cast<int>(op.stages.size());
  for (int number = 0; number < stages; ++number) {
    const op::Subsample::Stage& stage = op.stages[number];
    const int later = stages - 1 - number;
    start(job::Depthwise2d{view(op.input), sequences(op.input), view(op.taps), view(op.bias), mixed, view(stage.taps),
                           view(stage.bias), convolved, number, later});
    multiply({.input = convolved,
              .weight = view(stage.pointwise),
              .bias = view(stage.pointwise_bias),
              .result = mixed,
              .rows = (launch_.most_rows << later) * halved(op.input.columns, number + 2),
              .outputs = image.stride,
              .activation = Activation::relu});
  }
  start(job::Flatten{mixed, view(result)});
}

void NodeLauncher::apply(const op::Attention& op, Value result) {
  const job::Attention job{view(op.queries),
                           view(op.keys),
                           view(op.values),
                           view(op.content_bias),
                           view(op.position_bias),
                           view(op.positions),
                           view(result),
                           op.heads,
                           op.positions ? program_[op.positions].rows / op.heads : 0};
  if (!layout_.is_fused(op)) return start(job);
  check(queue_fused(launch_, job, layout_.narrow()), "launching a kernel");
}

void NodeLauncher::apply(const op::CachedAttention& op, Value result) {
  start(job::CachedAttention{view(op.queries), view(op.view.cache), view(op.view.cache_indices), view(result),
                             program_[op.view.cache].heads, op.view.run});
}

void NodeLauncher::apply(const op::AttentionScores& op, Value result) {
  const int size = op.queries.columns / program_[op.view.cache].heads;
  for (int first = 0; const int head : op.heads) {
    start(job::AttentionScores{view(op.queries.slice(head * size, size)), view(op.view.cache.slice(head * size, size)),
                               view(op.view.cache_indices), view(result.slice(first, op.view.run))});
    first += op.view.run;
  }
}

void NodeLauncher::apply(const op::Frame& op, Value result) {
  start(job::Frame{view(op.input), sequences(op.input), op.framing, view(result)});
}

void NodeLauncher::apply(const op::Normalize& op, Value result) {
  start(job::Normalize{view(op.input), op.epsilon, view(result)});
}

void NodeLauncher::apply(const op::Floor& op, Value result) {
  start(job::Floor{view(op.input), sequences(op.input), op.depth, op.least, op.shift, view(result)});
}

void NodeLauncher::apply(const op::LayerNorm& op, Value result) {
  start(job::LayerNorm{view(op.input), view(op.gain), view(op.bias), op.epsilon, view(result)});
}

void NodeLauncher::apply(const op::DepthwiseConv1d& op, Value result) {
  start(job::DepthwiseConv1d{view(op.input), view(op.taps), view(op.bias), view(result), program_[op.taps].rows});
}

void NodeLauncher::apply(const op::Gather& op, Value result) {
  start(job::Gather{view(op.table), view(op.indices), view(op.added), view(result)});
}

void NodeLauncher::apply(const op::Store& op, Value /*result*/) {
  start(job::Store{view(op.input), view(op.indices), view(op.state)});
}

void NodeLauncher::apply(const op::LstmCell& op, Value result) {
  start(job::LstmCell{view(op.gates), view(op.cell), view(result)});
}

void NodeLauncher::apply(const op::AddRelu& op, Value result) {
  start(job::AddRelu{view(op.left), view(op.right), view(result)});
}

void NodeLauncher::apply(const op::Select& op, Value result) {
  start(job::Select{view(op.logits), view(op.masks), view(op.mask_rows), view(result)});
}

}  // namespace voxmill::cuda
