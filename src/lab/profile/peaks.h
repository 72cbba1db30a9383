#pragma once

#include "backends/device.h"
#include "kernels/kernels.h"

namespace voxmill {

// What a GPU does in a second, or one core while all the others do the same. A multiply-add is two operations.
struct Peaks {
  double narrow_operations = 0;  // in int8, or on a GPU's tensor cores
  double float_operations = 0;
  double memory_bytes = 0;  // read from main memory
  double cache_bytes = 0;   // read from the core's second-level cache
};

// Each is the best of a few short rounds. It takes about half a second.
Peaks measure_peaks(const kernels::Kernels& kernels, int cores);

Peaks highest_of(const Peaks& a, const Peaks& b);

// The best rates of the back end's own nodes on the first GPU, at large sizes. Every byte counts as coming from the
// GPU's memory, so the cache has that speed too. In float32 there is no narrow peak.
Peaks measure_gpu_peaks(const Device& device, Precision precision);

}  // namespace voxmill
