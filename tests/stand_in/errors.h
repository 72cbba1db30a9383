// The ways in which a call goes wrong.
#pragma once

#include <cuda_runtime.h>

namespace stand_in {

// For what a correct program can meet. Keeps the error for cudaGetLastError and returns it.
cudaError_t fail(cudaError_t error);
// The same for misuse, with the reason on stderr, which the code alone does not give.
cudaError_t refuse(cudaError_t error, const char* reason);
void explain(const char* reason);
// For what a GPU would let pass, and then compute something undefined.
[[noreturn]] void die(const char* reason);

}  // namespace stand_in
