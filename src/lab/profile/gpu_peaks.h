#pragma once

#include "backends/device.h"
#include "lab/profile/peaks.h"

namespace voxmill {

// The best rates of the back end's own nodes on the first GPU, at large sizes. Every byte counts as coming from the
// GPU's memory, so the cache has that speed too. In float32 there is no narrow peak.
Peaks measure_gpu_peaks(const Device& device, Precision precision);

}  // namespace voxmill
