// An encoder's attention on the tensor cores. A block has 64 queries of one head of one sequence, and each of its warps
// 16. Keys pass 32 at a time under a running softmax, so no score ever leaves the multiprocessor.

#include <mma.h>

#include <type_traits>

#include "backends/cuda/kernels/threads.h"

namespace voxmill::cuda {
namespace {

namespace wmma = nvcuda::wmma;

constexpr int kTile = 16;  // of the tensor cores
constexpr int kFusedWarps = 4;
constexpr int kBlockQueries = kFusedWarps * kTile;
constexpr int kStepKeys = 2 * kTile;
constexpr int kStepPositions = kStepKeys + kTile;  // that lie between a warp's queries and a step's keys

static_assert(kPositionMargin >= kStepKeys && kBlockQueries == 2 * kStepKeys);

// Rows are padded by 16 bytes, so that a column's numbers lie in different banks.
struct WarpMemory {
  alignas(32) float scores[kTile][kStepKeys + 4];
  alignas(32) float position_scores[kTile][kStepPositions + 4];
  alignas(32) unsigned short weights[kTile][kStepKeys + 8];
};

template <int Size>
struct BlockMemory {
  alignas(32) unsigned short rows[kBlockQueries][Size + 8];  // queries at first, then a step's keys and values
  WarpMemory warps[kFusedWarps];
};

// A thread's part of the first `Count` rows of a span, on their way to shared memory. All their loads are started
// before any is needed. Rows beyond the span's length, and columns beyond the view's, become zeros.
template <Format Narrow, int Size, int Count>
struct RowsUnderWay {
  static constexpr int kRowsAtOnce = kFusedWarps * kWarp / (Size / 4);
  static constexpr int kTurns = Count / kRowsAtOnce;
  NarrowQuad quads[kTurns];

  static VOXMILL_DEVICE int own_row(int turn) { return thread_number() / (Size / 4) + turn * kRowsAtOnce; }
  static VOXMILL_DEVICE int own_column() { return thread_number() % (Size / 4) * 4; }

  VOXMILL_DEVICE void fetch(const View& view, Span span) {
    const int length = has_narrow_quads(view) && own_column() < view.columns ? span.length : 0;
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      quads[turn] =
          own_row(turn) < length ? load_narrow_quad(view, span.first + own_row(turn), own_column()) : NarrowQuad{};
    }
  }

  // What could not be fetched is read only now. `bias` may be absent.
  VOXMILL_DEVICE void put(const View& view, Span span, unsigned short (*to)[Size + 8], const View& bias = {}) const {
    const Quad added = bias.data != nullptr ? load_quad(bias, 0, own_column()) : Quad{};
    const auto place = [&](int turn) { return reinterpret_cast<NarrowQuad*>(&to[own_row(turn)][own_column()]); };
    if (has_narrow_quads(view)) {
#pragma unroll
      for (int turn = 0; turn < kTurns; ++turn) {
        *place(turn) = bias.data != nullptr ? narrowed(widened(quads[turn], Narrow) + added, Narrow) : quads[turn];
      }
      return;
    }
#pragma unroll 1
    for (int turn = 0; turn < kTurns; ++turn) {
      const Quad quad =
          own_row(turn) < span.length ? load_quad(view, span.first + own_row(turn), own_column()) : Quad{};
      *place(turn) = narrowed(quad + added, Narrow);
    }
  }
};

// A warp's queries and their sums so far. In the softmax, two lanes share a query and take its keys in turn.
template <Format Narrow, int Size, bool HasPositions>
struct WarpQueries {
  using Number = std::conditional_t<Narrow == Format::bfloat16, __nv_bfloat16, __half>;
  using Left = wmma::fragment<wmma::matrix_a, kTile, kTile, kTile, Number, wmma::row_major>;
  using Right = wmma::fragment<wmma::matrix_b, kTile, kTile, kTile, Number, wmma::row_major>;
  using Transposed = wmma::fragment<wmma::matrix_b, kTile, kTile, kTile, Number, wmma::col_major>;
  using Sums = wmma::fragment<wmma::accumulator, kTile, kTile, kTile, float>;
  static constexpr int kParts = Size / kTile;
  static constexpr int kStride = Size + 8;

  Left for_content[kParts];
  Left for_position[kParts];
  Sums sums[kParts];
  float top;
  float total;  // of this lane's keys

  static VOXMILL_DEVICE const Number* numbers(const unsigned short* bits) {
    return reinterpret_cast<const Number*>(bits);
  }
  static VOXMILL_DEVICE int own_query() { return thread_number() % kWarp / 2; }
  static VOXMILL_DEVICE int own_half() { return thread_number() % 2; }

  static VOXMILL_DEVICE void load_queries(Left (&queries)[kParts], const unsigned short* rows) {
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      wmma::load_matrix_sync(queries[part], numbers(&rows[std::ptrdiff_t{part} * kTile]), kStride);
    }
  }

  // The queries times `Count` rows, into a matrix with four columns more than that.
  template <int Count>
  static VOXMILL_DEVICE void score(const Left (&queries)[kParts], const unsigned short* rows, int stride, float* to) {
#pragma unroll
    for (int first = 0; first < Count; first += kTile) {
      Sums scores;
      wmma::fill_fragment(scores, 0.0F);
#pragma unroll
      for (int part = 0; part < kParts; ++part) {
        Transposed keys;
        wmma::load_matrix_sync(keys, numbers(&rows[first * stride + part * kTile]), stride);
        wmma::mma_sync(scores, queries[part], keys, scores);
      }
      wmma::store_matrix_sync(to + first, scores, Count + 4, wmma::mem_row_major);
    }
  }

  VOXMILL_DEVICE void start() {
    top = -INFINITY;
    total = 0;
#pragma unroll
    for (Sums& part : sums) wmma::fill_fragment(part, 0.0F);
  }

  // Turns a step's scores into weights. Returns what the earlier weights must be multiplied by.
  VOXMILL_DEVICE float weigh(WarpMemory& memory, int keys, float scale) {
    const int query = own_query();
    float scores[kStepKeys / 2];
    float new_top = top;
#pragma unroll
    for (int at = 0; at < kStepKeys / 2; ++at) {
      const int key = 2 * at + own_half();
      float sum = memory.scores[query][key];
      if constexpr (HasPositions) sum += memory.position_scores[query][key - query + kTile - 1];
      scores[at] = key < keys ? sum * scale : -INFINITY;
      new_top = fmaxf(new_top, scores[at]);
    }
    new_top = fmaxf(new_top, __shfl_xor_sync(kAllLanes, new_top, 1));
    const float factor = __expf(top - new_top);
    top = new_top;
    total *= factor;
#pragma unroll
    for (int at = 0; at < kStepKeys / 2; ++at) {
      const float weight = __expf(scores[at] - top);
      total += weight;
      memory.weights[query][2 * at + own_half()] = narrowed(weight, Narrow);
    }
    return factor;
  }

  // Which row a fragment's element belongs to is not documented, so the factors become a fragment of the same kind.
  VOXMILL_DEVICE void rescale(WarpMemory& memory, float factor) {
    __syncwarp();
#pragma unroll
    for (int column = 0; column < kTile; column += 2) memory.scores[own_query()][column + own_half()] = factor;
    __syncwarp();
    Sums factors;
    wmma::load_matrix_sync(factors, memory.scores[0], kStepKeys + 4, wmma::mem_row_major);
#pragma unroll
    for (Sums& part : sums) {
#pragma unroll
      for (int at = 0; at < factors.num_elements; ++at) part.x[at] *= factors.x[at];
    }
  }

  VOXMILL_DEVICE void add_values(const WarpMemory& memory, const unsigned short* values) {
#pragma unroll
    for (int first = 0; first < kStepKeys; first += kTile) {
      Left weights;
      wmma::load_matrix_sync(weights, numbers(&memory.weights[0][first]), kStepKeys + 8);
#pragma unroll
      for (int part = 0; part < kParts; ++part) {
        Right tile;
        wmma::load_matrix_sync(tile, numbers(&values[first * kStride + part * kTile]), kStride);
        wmma::mma_sync(sums[part], weights, tile, sums[part]);
      }
    }
  }

  VOXMILL_DEVICE void write(WarpMemory& memory, const View& result, Span queries) {
    const float factor = 1 / (total + __shfl_xor_sync(kAllLanes, total, 1));
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      __syncwarp();
      wmma::store_matrix_sync(memory.scores[0], sums[part], kStepKeys + 4, wmma::mem_row_major);
      __syncwarp();
      if (own_query() >= queries.length) continue;
#pragma unroll
      for (int quad = 0; quad < 2; ++quad) {
        const int column = 8 * own_half() + 4 * quad;
        store_quad(result, queries.first + own_query(), part * kTile + column,
                   *reinterpret_cast<const Quad*>(&memory.scores[own_query()][column]) * factor);
      }
    }
  }
};

VOXMILL_DEVICE Span rest_of(Span span, int skipped) { return {span.first + skipped, span.length - skipped}; }

template <Format Narrow, int Size, bool HasPositions>
__global__ __launch_bounds__(kFusedWarps* kWarp) void fused_attention_kernel(job::Attention job, Sequences rows) {
  __shared__ BlockMemory<Size> block;
  // Each sequence has one spare block, so that where its blocks start follows from where its rows do.
  const auto first_block = [&](int sequence) { return span_of(rows, sequence).first / kBlockQueries + sequence; };
  const int sequence = sequence_at(rows, block_x(), first_block);
  const Span span = span_of(rows, sequence);
  const int first_query = (block_x() - first_block(sequence)) * kBlockQueries;
  if (first_query >= span.length) return;

  const int size = job.queries.columns / job.heads;
  const auto of_head = [&](const View& view) { return view.data ? slice(view, block_y() * size, size) : view; };
  const int warp = thread_number() / kWarp;
  const int own_first = first_query + warp * kTile;
  WarpMemory& memory = block.warps[warp];
  using Queries = WarpQueries<Narrow, Size, HasPositions>;
  Queries queries;
  RowsUnderWay<Narrow, Size, kBlockQueries> query_rows;
  query_rows.fetch(of_head(job.queries), rest_of(span, first_query));
  const auto load_queries = [&](const View& bias, auto& fragments) {
    query_rows.put(of_head(job.queries), rest_of(span, first_query), block.rows, of_head(bias));
    __syncthreads();
    Queries::load_queries(fragments, block.rows[std::ptrdiff_t{warp} * kTile]);
    __syncthreads();
  };
  load_queries(job.content_bias, queries.for_content);
  if constexpr (HasPositions) load_queries(job.position_bias, queries.for_position);
  queries.start();

  const float scale = rsqrtf(static_cast<float>(size));
  const int centre = block_y() * job.position_rows + job.position_rows / 2;
  RowsUnderWay<Narrow, Size, kStepKeys> keys;
  RowsUnderWay<Narrow, Size, kStepKeys> values;
  const auto fetch_step = [&](int first_key) {
    keys.fetch(of_head(job.keys), rest_of(span, first_key));
    values.fetch(of_head(job.values), rest_of(span, first_key));
  };
  fetch_step(0);
  for (int first_key = 0; first_key < span.length; first_key += kStepKeys) {
    keys.put(of_head(job.keys), rest_of(span, first_key), block.rows);
    values.put(of_head(job.values), rest_of(span, first_key), block.rows + kStepKeys);
    __syncthreads();
    fetch_step(first_key + kStepKeys);  // which arrives while this one is computed
    if (own_first < span.length) {
      Queries::template score<kStepKeys>(queries.for_content, block.rows[0], Queries::kStride, memory.scores[0]);
      if constexpr (HasPositions) {
        const int first_position = centre + first_key - own_first - (kTile - 1);
        Queries::template score<kStepPositions>(queries.for_position,
                                                address<unsigned short>(job.positions, first_position, 0),
                                                kWidestFusedHead, memory.position_scores[0]);
      }
      __syncwarp();
      queries.rescale(memory, queries.weigh(memory, span.length - first_key, scale));
      queries.add_values(memory, block.rows[kStepKeys]);
    }
    __syncthreads();
  }
  if (own_first < span.length) queries.write(memory, of_head(job.result), rest_of(span, own_first));
}

template <Format Narrow>
cudaError_t queue_fused_in(const Launch& launch, const job::Attention& job) {
  auto* kernel = fused_attention_kernel<Narrow, kWidestFusedHead, true>;
  if (job.positions.data == nullptr) {
    kernel = job.queries.columns / job.heads <= 64 ? fused_attention_kernel<Narrow, 64, false>
                                                   : fused_attention_kernel<Narrow, kWidestFusedHead, false>;
  }
  const dim3 blocks(launch.most_rows / kBlockQueries + launch.most_sequences, job.heads);
  return queue_blocks(kernel, blocks, kFusedWarps * kWarp, launch, job);
}

}  // namespace

cudaError_t queue_fused(const Launch& launch, const job::Attention& job, Format format) {
  return format == Format::bfloat16 ? queue_fused_in<Format::bfloat16>(launch, job)
                                    : queue_fused_in<Format::float16>(launch, job);
}

}  // namespace voxmill::cuda
