// Attention with a block for each query and head. It suits a decoder's step, which only streams keys and values from
// memory, and it is the one that works in float32.

#include "backends/cuda/kernels/threads.h"

namespace voxmill::cuda {
namespace {

constexpr int kQueryThreads = 256;

struct QueryMemory {
  Quad for_content[kWidestHead / 4];
  Quad for_position[kWidestHead / 4];
  Quad parts[kQueryThreads];
  float scores[kMostKeys];
  int rows[kMostKeys];  // of the keys
};

// Divided by the root of its size, as the scores must be. `bias` may be absent.
VOXMILL_DEVICE void stage_query(const View& queries, int row, const View& bias, Quad* to) {
  if (thread_number() >= quads_in(queries.columns)) return;
  const int column = 4 * thread_number();
  Quad query = load_quad(queries, row, column);
  if (bias.data != nullptr) query = query + load_quad(bias, 0, column);
  to[thread_number()] = query * (1 / sqrtf(static_cast<float>(queries.columns)));
}

// The sum of term(i, the quad at cell_of(i)) for i = first, first + step, ... below `end`. Several loads are under way
// at once, since a decoder's step has too few threads to hide the wait for each.
template <typename CellOf, typename Term>
VOXMILL_DEVICE Quad sum_over_quads(const View& view, int first, int end, int step, const CellOf& cell_of,
                                   const Term& term) {
  constexpr int kAtOnce = 8;
  Quad sum{};
  for (; has_narrow_quads(view) && first + (kAtOnce - 1) * step < end; first += kAtOnce * step) {
    NarrowQuad quads[kAtOnce];
#pragma unroll
    for (int at = 0; at < kAtOnce; ++at) {
      const Cell cell = cell_of(first + at * step);
      quads[at] = load_narrow_quad(view, cell.row, cell.column);
    }
#pragma unroll
    for (int at = 0; at < kAtOnce; ++at) sum = sum + term(first + at * step, widened(quads[at], view.format));
  }
  for (; first < end; first += step)
    sum = sum + term(first, load_quad(view, cell_of(first).row, cell_of(first).column));
  return sum;
}

VOXMILL_DEVICE float dot(const Quad* query, const View& keys, int row) {
  const auto cell_of = [&](int quad) { return Cell{row, 4 * quad}; };
  const auto term = [&](int quad, const Quad& key) { return query[quad] * key; };
  return sum_of(sum_over_quads(keys, 0, quads_in(keys.columns), 1, cell_of, term));
}

// The softmax of score(row_of(key)) over `count` keys, times the values in those rows.
template <typename Score, typename RowOf>
VOXMILL_DEVICE void attend(QueryMemory& memory, int count, const Score& score, const RowOf& row_of, const View& values,
                           const View& result, int row) {
  float top = -INFINITY;
  for (int key = thread_number(); key < count; key += kQueryThreads) {
    memory.rows[key] = row_of(key);
    top = fmaxf(top, memory.scores[key] = score(memory.rows[key]));
  }
  top = join_block(top, Largest());
  float total = 0;
  for (int key = thread_number(); key < count; key += kQueryThreads) {
    total += memory.scores[key] = expf(memory.scores[key] - top);
  }
  total = join_block(total, Sum());

  // Groups of threads share out the keys, and within a group each has four columns.
  const int quads = quads_in(values.columns);
  const int groups = kQueryThreads / quads;
  const int group = thread_number() / quads;
  const int column = thread_number() % quads * 4;
  const auto cell_of = [&](int key) { return Cell{memory.rows[key], column}; };
  const auto term = [&](int key, const Quad& value) { return value * memory.scores[key]; };
  Quad sum = sum_over_quads(values, group, group < groups ? count : 0, groups, cell_of, term);
  memory.parts[thread_number()] = sum;
  __syncthreads();
  if (group > 0) return;
  for (int other = 1; other < groups; ++other) sum = sum + memory.parts[other * quads + thread_number()];
  store_quad(result, row, column, sum * (1 / total));
}

__global__ void attention_kernel(job::Attention job, Sequences rows) {
  __shared__ QueryMemory memory;
  const int row = block_x();
  if (row >= row_count(rows)) return;
  const Span span = span_of(rows, sequence_of_row(rows, row));
  const int size = job.queries.columns / job.heads;
  const auto of_head = [&](const View& view) { return view.data ? slice(view, block_y() * size, size) : view; };
  const bool has_positions = job.positions.data != nullptr;
  stage_query(of_head(job.queries), row, of_head(job.content_bias), memory.for_content);
  if (has_positions) stage_query(of_head(job.queries), row, of_head(job.position_bias), memory.for_position);
  __syncthreads();

  const View keys = of_head(job.keys);
  const int centre = block_y() * job.position_rows + job.position_rows / 2;
  const auto row_of = [&](int key) { return span.first + key; };
  const auto score = [&](int key_row) {
    const float content = dot(memory.for_content, keys, key_row);
    return has_positions ? content + dot(memory.for_position, job.positions, centre + key_row - row) : content;
  };
  attend(memory, span.length, score, row_of, of_head(job.values), of_head(job.result), row);
}

__global__ void cached_attention_kernel(job::CachedAttention job, Sequences rows) {
  __shared__ QueryMemory memory;
  const int row = block_x();
  if (row >= row_count(rows)) return;
  const int size = job.queries.columns / job.heads;
  const int first = block_y() * size;
  stage_query(slice(job.queries, first, size), row, View{}, memory.for_content);
  int unused_runs = 0;
  for (int run = thread_number(); run < job.places.columns; run += kQueryThreads) {
    if (index_at(job.places, row, run) < 0) unused_runs = max(unused_runs, job.places.columns - run);
  }
  const int runs = job.places.columns - join_block(unused_runs, Largest());

  const View keys = slice(job.cache, first, size);
  const auto row_of = [&](int key) { return index_at(job.places, row, key / job.run) + key % job.run; };
  const auto score = [&](int key_row) { return dot(memory.for_content, keys, key_row); };
  attend(memory, runs * job.run, score, row_of, slice(job.cache, job.queries.columns + first, size),
         slice(job.result, first, size), row);
}

__global__ void attention_scores_kernel(job::AttentionScores job, Sequences rows) {
  __shared__ Quad query[kWidestHead / 4];
  const int row = block_x();
  if (row >= row_count(rows)) return;
  stage_query(job.queries, row, View{}, query);
  __syncthreads();
  const int place = index_at(job.places, row);
  for (int key = thread_number(); key < job.result.columns; key += kQueryThreads) {
    store(job.result, row, key, dot(query, job.keys, place + key));
  }
}

}  // namespace

cudaError_t queue(const Launch& launch, const job::Attention& job) {
  return queue_blocks(attention_kernel, dim3(launch.most_rows, job.heads), kQueryThreads, launch, job);
}

cudaError_t queue(const Launch& launch, const job::CachedAttention& job) {
  return queue_blocks(cached_attention_kernel, dim3(launch.most_rows, job.heads), kQueryThreads, launch, job);
}

cudaError_t queue(const Launch& launch, const job::AttentionScores& job) {
  return queue_blocks(attention_scores_kernel, dim3(launch.most_rows), kQueryThreads, launch, job);
}

}  // namespace voxmill::cuda
