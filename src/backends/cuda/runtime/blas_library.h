#pragma once

#include <cublasLt.h>

namespace voxmill::cuda {

// cuBLASLt's functions. The library is opened at run time, so that the program starts without it.
class BlasLibrary {
 public:
  // Throws no_device if it is not installed.
  static const BlasLibrary& get();

  // Throws unless the status is success.
  void check(cublasStatus_t status, const char* action) const;

 private:
  BlasLibrary();
  void* find(const char* name) const;

  void* library_;

 public:
  // NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared
#define VOXMILL_BLAS(name) decltype(&cublasLt##name) name = reinterpret_cast<decltype(name)>(find("cublasLt" #name))
  VOXMILL_BLAS(Create);
  VOXMILL_BLAS(Destroy);
  VOXMILL_BLAS(GetStatusString);
  VOXMILL_BLAS(Matmul);
  VOXMILL_BLAS(MatmulAlgoGetHeuristic);
  VOXMILL_BLAS(MatmulDescCreate);
  VOXMILL_BLAS(MatmulDescDestroy);
  VOXMILL_BLAS(MatmulDescSetAttribute);
  VOXMILL_BLAS(MatmulPreferenceCreate);
  VOXMILL_BLAS(MatmulPreferenceDestroy);
  VOXMILL_BLAS(MatmulPreferenceSetAttribute);
  VOXMILL_BLAS(MatrixLayoutCreate);
  VOXMILL_BLAS(MatrixLayoutDestroy);
#undef VOXMILL_BLAS
};

}  // namespace voxmill::cuda
