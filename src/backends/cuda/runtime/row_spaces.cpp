#include "backends/cuda/runtime/row_spaces.h"

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace voxmill::cuda {
namespace {

constexpr std::size_t kTableBytes = sizeof(int) * (Sequences::kHeader + RowSpaces::kMostSequences + 1);
constexpr int kBucketsPerOctave = 8;

}  // namespace

RowSpaces::RowSpaces(const Program& program, cudaStream_t stream)
    : program_(program),
      stream_(stream),
      tables_(allocate_on_gpu(program.space_capacities.size() * kTableBytes)),
      spaces_(program.space_capacities.size()) {
  check(cudaMemsetAsync(tables_.get(), 0, spaces_.size() * kTableBytes, stream), "clearing the lengths");
}

std::byte* RowSpaces::table_of(Space space) const { return tables_.get() + space.id * kTableBytes; }

void RowSpaces::set_lengths(Space space, std::span<const int> lengths, Uploader& uploader) {
  if (lengths.size() > kMostSequences) throw Error(ErrorCode::internal, "more than {} sequences", kMostSequences);
  const int capacity = program_.space_capacities[space.id];
  Counts counts{static_cast<int>(lengths.size())};
  table_.assign(Sequences::kHeader + 1, 0);
  for (const int length : lengths) {
    if (length < 0 || length > capacity - counts.rows) {
      throw Error(ErrorCode::internal, "more rows than the {} that were planned", capacity);
    }
    table_.push_back(counts.rows += length);
    counts.longest = std::max(counts.longest, length);
  }
  // A decoder's one sequence mostly keeps its length from step to step.
  Counts& before = spaces_[space.id];
  if (counts.sequences == 1 && before.sequences == 1 && counts.rows == before.rows) return;
  table_[0] = counts.sequences;
  table_[1] = counts.rows;
  uploader.queue(std::as_bytes(std::span(table_)), table_of(space));
  before = counts;
}

Launch RowSpaces::launch(Space space) const {
  const Counts& counts = spaces_[space.id];
  const int octave = static_cast<int>(std::bit_floor(static_cast<unsigned>(counts.rows)));
  const int step = std::max(kAlignedColumns, octave / kBucketsPerOctave);
  return {stream_,
          {reinterpret_cast<const int*>(table_of(space))},
          std::min(round_up(counts.rows, step), program_.space_capacities[space.id]),
          static_cast<int>(std::bit_ceil(static_cast<unsigned>(counts.sequences)))};
}

}  // namespace voxmill::cuda
