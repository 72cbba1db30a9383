// Kernels in which each result depends on one place of each operand.

#include "backends/cuda/kernels/threads.h"

namespace voxmill::cuda {
namespace {

__global__ void convert_kernel(job::Convert job, Sequences rows) {
  const Cell at = own_quad(job.result);
  if (at.row >= row_count(rows)) return;
  store_quad(job.result, at.row, at.column, load_quad(job.input, at.row, at.column));
}

VOXMILL_DEVICE float activated(Activation activation, float value, float partner) {
  constexpr float kRootOfHalf = 0.70710678F;
  switch (activation) {
    case Activation::none:
      break;
    case Activation::relu:
      return value < 0 ? 0 : value;
    case Activation::silu:
      return value * sigmoid(value);
    case Activation::gelu:
      return 0.5F * value * (1 + erff(value * kRootOfHalf));
    case Activation::log:
      return logf(value);
    case Activation::glu:
      return value * sigmoid(partner);
    case Activation::power:
      return value * value + partner * partner;
    case Activation::magnitude:
      return sqrtf(value * value + partner * partner);
  }
  return value;
}

__global__ void finish_kernel(job::Finish job, Sequences rows) {
  const Cell at = own_quad(job.result);
  if (at.row >= row_count(rows) * job.rows_for_each) return;
  const int columns = job.result.columns;
  const auto biased = [&](int first) {
    const Quad product = load_quad(slice(job.product, first, columns), at.row, at.column);
    return job.bias.data != nullptr ? product + load_quad(slice(job.bias, first, columns), 0, at.column) : product;
  };
  const Quad value = biased(0);
  const Quad partner = job.product.columns > columns ? biased(columns) : Quad{};
  Quad result = quad_of([&](int i) { return job.scale * activated(job.activation, value.at[i], partner.at[i]); });
  if (job.residual.data != nullptr) result = result + load_quad(job.residual, at.row, at.column);
  store_quad(job.result, at.row, at.column, result);
}

__global__ void gather_kernel(job::Gather job, Sequences rows) {
  const Cell at = own_quad(job.result);
  if (at.row >= row_count(rows)) return;
  Quad result = load_quad(job.table, index_at(job.indices, at.row), at.column);
  if (job.added.data != nullptr) result = result + load_quad(job.added, at.row, at.column);
  store_quad(job.result, at.row, at.column, result);
}

__global__ void store_kernel(job::Store job, Sequences rows) {
  const Cell at = own_quad(job.input);
  if (at.row >= row_count(rows)) return;
  store_quad(job.state, index_at(job.indices, at.row), at.column, load_quad(job.input, at.row, at.column));
}

__global__ void lstm_cell_kernel(job::LstmCell job, Sequences rows) {
  const Cell at = own_quad(job.cell);
  if (at.row >= row_count(rows)) return;
  const int size = job.cell.columns;
  const auto gate = [&](int which) { return load_quad(slice(job.gates, which * size, size), at.row, at.column); };
  const Quad input = gate(0);
  const Quad forget = gate(1);
  const Quad candidate = gate(2);
  const Quad output = gate(3);
  const Quad before = load_quad(job.cell, at.row, at.column);
  const Quad cell = quad_of(
      [&](int i) { return sigmoid(forget.at[i]) * before.at[i] + sigmoid(input.at[i]) * tanhf(candidate.at[i]); });
  const Quad hidden = quad_of([&](int i) { return sigmoid(output.at[i]) * tanhf(cell.at[i]); });
  store_quad(slice(job.result, 0, size), at.row, at.column, hidden);
  store_quad(slice(job.result, size, size), at.row, at.column, cell);
}

__global__ void add_relu_kernel(job::AddRelu job, Sequences rows) {
  const Cell at = own_quad(job.result);
  if (at.row >= row_count(rows)) return;
  store_quad(job.result, at.row, at.column,
             relu(load_quad(job.left, at.row, at.column) + load_quad(job.right, at.row, at.column)));
}

}  // namespace

cudaError_t queue(const Launch& launch, const job::Convert& job) {
  return queue_quads(convert_kernel, job.result, launch, job);
}

cudaError_t queue(const Launch& launch, const job::Finish& job) {
  return queue_quads(finish_kernel, job.result, launch, job, job.rows_for_each);
}

cudaError_t queue(const Launch& launch, const job::Gather& job) {
  return queue_quads(gather_kernel, job.result, launch, job);
}

cudaError_t queue(const Launch& launch, const job::Store& job) {
  return queue_quads(store_kernel, job.input, launch, job);
}

cudaError_t queue(const Launch& launch, const job::LstmCell& job) {
  return queue_quads(lstm_cell_kernel, job.cell, launch, job);
}

cudaError_t queue(const Launch& launch, const job::AddRelu& job) {
  return queue_quads(add_relu_kernel, job.result, launch, job);
}

}  // namespace voxmill::cuda
