#pragma once

#include <span>
#include <vector>

#include "base/operands.h"
#include "models/whisper/graphs.h"

namespace voxmill::whisper {

// Collects the rows of several windows for one run of the decoder, and hands out its results.
class DecoderRun {
 public:
  DecoderRun(const Config& config, const Graphs& graphs, Executor& executor)
      : config_(config), graphs_(graphs), executor_(executor) {}

  void clear();

  // An empty run has room for any one window's needs.
  bool has_room(int rows, int picks) const;

  // `history` has a place in the cache for each position so far, and ends with this token's.
  void add_row(int token, int slot, std::span<const int> history);

  // Both ask something of the row last added, and return the number by which to fetch the answer.
  int pick(Mask mask);
  int time();

  void run();

  // Valid until the executor is next used. Choices come best first, and scores have a row for each timed token.
  std::span<const Choice> choices(int pick) const;
  std::vector<ConstMatrix> scores_by_head(int first_timed, int count) const;

 private:
  const Config& config_;
  const Graphs& graphs_;
  Executor& executor_;

  // Kept between runs, so that a step need not allocate.
  std::vector<int> tokens_, positions_, places_, histories_, windows_, picked_rows_, masks_, timed_rows_,
      timed_windows_;
  std::vector<Choice> choices_;
};

}  // namespace voxmill::whisper
