#include "errors.h"

#include <cstdio>
#include <cstdlib>

namespace stand_in {
namespace {

thread_local cudaError_t last_error = cudaSuccess;

}  // namespace

cudaError_t fail(cudaError_t error) { return last_error = error; }

void explain(const char* reason) { std::fprintf(stderr, "CUDA stand-in: %s\n", reason); }

cudaError_t refuse(cudaError_t error, const char* reason) {
  explain(reason);
  return fail(error);
}

void die(const char* reason) {
  explain(reason);
  std::abort();
}

}  // namespace stand_in

cudaError_t cudaGetLastError() { return std::exchange(stand_in::last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return "no error";
    case cudaErrorInvalidValue:
      return "invalid argument";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid launch configuration";
    case cudaErrorInvalidPitchValue:
      return "invalid pitch";
    case cudaErrorInvalidMemcpyDirection:
      return "invalid direction of copy";
    case cudaErrorStubLibrary:
      return "the driver is a stub";
    case cudaErrorInsufficientDriver:
      return "the driver is too old";
    case cudaErrorNoDevice:
      return "no CUDA device was found";
    case cudaErrorInvalidDevice:
      return "invalid device number";
    case cudaErrorNoKernelImageForDevice:
      return "no kernel was compiled for this device";
    case cudaErrorInvalidResourceHandle:
      return "invalid handle";
    case cudaErrorIllegalAddress:
      return "an illegal address was used";
    case cudaErrorIllegalState:
      return "not possible in this state";
    case cudaErrorNotReady:
      return "not finished yet";
    case cudaErrorStreamCaptureUnsupported:
      return "not allowed during a capture";
    case cudaErrorStreamCaptureInvalidated:
      return "an earlier error spoilt the capture";
    case cudaErrorCapturedEvent:
      return "the event was recorded in a capture";
    case cudaErrorStreamCaptureWrongThread:
      return "another thread began the capture";
  }
  return "unknown error";
}
