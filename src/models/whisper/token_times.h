#pragma once

#include <span>
#include <vector>

#include "base/matrix.h"

namespace voxmill::whisper {

// Each of `heads` has a row of attention scores for each token, over the encoder's rows. Gives the time at which each
// token from `first_token` on attends, in seconds: the best path that never goes back, within the first `rows` rows.
std::vector<double> token_times(std::span<const ConstMatrix> heads, int first_token, int rows);

}  // namespace voxmill::whisper
