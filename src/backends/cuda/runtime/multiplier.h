#pragma once

#include <array>
#include <map>
#include <optional>

#include "backends/cuda/kernels/kernels.h"
#include "backends/cuda/runtime/blas_library.h"
#include "backends/cuda/runtime/resources.h"
#include "backends/cuda/runtime/switches.h"

namespace voxmill::cuda {

// result = activation(scale * input x weight' + residual + bias). All rows start on multiples of 16 bytes. The input
// has the weight's format, and the bias and the residual, which may be absent, have the result's.
struct Product {
  View input, weight, bias, residual, result;
  int rows = 0;
  int outputs = 0;                           // the weight's rows with their padding, which the result has room for
  Activation activation = Activation::none;  // or relu, or gelu
  float scale = 1;
};

// One replica's matrix products, by cuBLASLt. It asks for the best kernel once for each shape.
class Multiplier {
 public:
  Multiplier();

  // If it has a bias, a residual or an activation, and there is no kernel for that, nothing is queued.
  [[nodiscard]] bool queue(const Product& product, cudaStream_t stream);

 private:
  template <typename Handle>
  using OwnedByBlas = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

  struct Plan {
    OwnedByBlas<cublasLtMatmulDesc_t> operation;
    OwnedByBlas<cublasLtMatrixLayout_t> weight, input, residual, result;
    std::optional<cublasLtMatmulAlgo_t> algorithm;
  };

  Plan plan_for(const Product& product) const;
  OwnedByBlas<cublasLtMatrixLayout_t> describe(const View& matrix, int rows, int columns) const;
  OwnedByBlas<cublasLtMatmulPreference_t> preference() const;

  template <typename Setting>
  void set(const Plan& plan, cublasLtMatmulDescAttributes_t attribute, Setting setting) const;

  const BlasLibrary& blas_ = BlasLibrary::get();
  OwnedByBlas<cublasLtHandle_t> handle_;
  DeviceMemory workspace_;
  bool uses_epilogues_ = uses_epilogues();
  std::map<std::array<int, 11>, Plan> plans_;  // by shape
};

}  // namespace voxmill::cuda
