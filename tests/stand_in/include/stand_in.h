// What tests can ask the stand-in. They steer it through the environment, which is read at each call:
//   STAND_IN_GPUS        how many GPUs there are (1)
//   STAND_IN_MEMORY_MIB  the memory of each (16384)
//   STAND_IN_MAJOR       their major compute capability (9)
//   STAND_IN_KERNELS     how many kernels run before every wait for a stream fails (no limit)
//   STAND_IN_NO_EPILOGUES  if 1, cuBLASLt has no kernel with a bias or an activation
// These plant faults, which the checks must find:
//   STAND_IN_RIGHT_ROWS     a product's rows after so many are zeros (no limit)
//   STAND_IN_STALE_REPLAYS  if 1, a graph does nothing after its first launch
#pragma once

#include <cstddef>
#include <cstdint>

namespace stand_in {

// Totals for the process.
struct Counts {
  int64_t kernels_run = 0;  // with cuBLASLt's products and the kernels of graphs
  int64_t graphs_launched = 0;
  int64_t graphs_instantiated = 0;
  int64_t synchronisations = 0;  // on a stream or an event
  int64_t spinning_waits = 0;    // those of them for which a real CPU would be busy
  int64_t bytes_to_device = 0;
  int64_t bytes_to_host = 0;
};

Counts counts();
size_t bytes_in_use(int device);

}  // namespace stand_in
