// Runs the threads of a grid, one block after another, on the calling thread.
#pragma once

#include <cuda_runtime.h>

#include <functional>

namespace stand_in {

void run_grid(dim3 grid, dim3 block, const std::function<void()>& body);

// What the lanes of a warp meet for. All must give the same.
struct Meeting {
  enum Kind { kBarrier, kShuffle, kLoad, kStore };
  bool operator==(const Meeting&) const = default;

  Kind kind = kBarrier;
  const void* memory = nullptr;
  unsigned stride = 0;
};

// Waits for all 32 lanes. The last to come goes on first and gets lane 0's `tile`, and the others get null.
float* meet_for_tile(const Meeting& meeting, float* tile);
// Notes that the lane takes part in a matrix product, and says whether it is lane 0.
bool join_product();
// As `die`, and names the thread.
[[noreturn]] void die_in_kernel(const char* reason);

}  // namespace stand_in
