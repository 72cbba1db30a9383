#pragma once

// What can be switched off to find a fault, and how often the back end has had to do without it unasked.

#include <atomic>

namespace voxmill::cuda {

// By VOXMILL_CUDA_GRAPHS. While any stream is captured, cudaDeviceSynchronize fails on every thread. So without that
// variable, a library leaves graphs out for the sake of the program's other CUDA code.
bool uses_graphs();

// By VOXMILL_CUDA_EPILOGUES.
bool uses_epilogues();

inline std::atomic<int> failed_captures = 0;
inline std::atomic<int> missing_epilogues = 0;

}  // namespace voxmill::cuda
