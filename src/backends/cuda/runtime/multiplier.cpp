// cuBLASLt's matrices go column by column, so it sees each of ours transposed: result' = weight x input'.

#include "backends/cuda/runtime/multiplier.h"

#include <cstdint>

#include "base/error.h"

namespace voxmill::cuda {
namespace {

// What NVIDIA advises for Hopper.
constexpr std::uint64_t kWorkspaceBytes = 32 << 20;

cudaDataType_t type_of(Format format) {
  if (format == Format::float32) return CUDA_R_32F;
  return format == Format::bfloat16 ? CUDA_R_16BF : CUDA_R_16F;
}

cublasLtEpilogue_t epilogue_of(const Product& product) {
  const bool has_bias = product.bias.data != nullptr;
  if (product.activation == Activation::relu) return has_bias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
  if (product.activation == Activation::gelu) return has_bias ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
  return has_bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
}

bool has_epilogue(const Product& product) {
  return epilogue_of(product) != CUBLASLT_EPILOGUE_DEFAULT || product.residual.data != nullptr;
}

// It is not read unless there is a residual.
const View& addend_of(const Product& product) { return product.residual.data ? product.residual : product.result; }

}  // namespace

Multiplier::Multiplier() : handle_(nullptr, blas_.Destroy), workspace_(allocate_on_gpu(kWorkspaceBytes)) {
  cublasLtHandle_t handle = nullptr;
  blas_.check(blas_.Create(&handle), "starting");
  handle_.reset(handle);
}

template <typename Setting>
void Multiplier::set(const Plan& plan, cublasLtMatmulDescAttributes_t attribute, Setting setting) const {
  blas_.check(blas_.MatmulDescSetAttribute(plan.operation.get(), attribute, &setting, sizeof setting),
              "describing a product");
}

Multiplier::OwnedByBlas<cublasLtMatrixLayout_t> Multiplier::describe(const View& matrix, int rows, int columns) const {
  cublasLtMatrixLayout_t layout = nullptr;
  blas_.check(blas_.MatrixLayoutCreate(&layout, type_of(matrix.format), columns, rows, matrix.stride),
              "describing a matrix");
  return {layout, blas_.MatrixLayoutDestroy};
}

Multiplier::OwnedByBlas<cublasLtMatmulPreference_t> Multiplier::preference() const {
  cublasLtMatmulPreference_t made = nullptr;
  blas_.check(blas_.MatmulPreferenceCreate(&made), "stating a preference");
  OwnedByBlas<cublasLtMatmulPreference_t> preference(made, blas_.MatmulPreferenceDestroy);
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto setting) {
    blas_.check(blas_.MatmulPreferenceSetAttribute(made, attribute, &setting, sizeof setting), "stating a preference");
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kWorkspaceBytes);
  // The other schemes add up the parts of a split product in the result's few bits.
  prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  for (const auto operand : {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                             CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
    prefer(operand, std::uint32_t{16});
  }
  return preference;
}

Multiplier::Plan Multiplier::plan_for(const Product& product) const {
  cublasLtMatmulDesc_t operation = nullptr;
  blas_.check(blas_.MatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F), "describing a product");
  Plan plan{{operation, blas_.MatmulDescDestroy},
            describe(product.weight, product.outputs, product.input.columns),
            describe(product.input, product.rows, product.input.columns),
            describe(addend_of(product), product.rows, product.outputs),
            describe(product.result, product.rows, product.outputs)};
  set(plan, CUBLASLT_MATMUL_DESC_TRANSA, std::int32_t{CUBLAS_OP_T});
  set(plan, CUBLASLT_MATMUL_DESC_EPILOGUE, static_cast<std::uint32_t>(epilogue_of(product)));
  if (product.bias.data != nullptr) set(plan, CUBLASLT_MATMUL_DESC_BIAS_POINTER, product.bias.data);

  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  const cublasStatus_t status =
      blas_.MatmulAlgoGetHeuristic(handle_.get(), operation, plan.weight.get(), plan.input.get(), plan.residual.get(),
                                   plan.result.get(), preference().get(), 1, &best, &found);
  if (status != CUBLAS_STATUS_NOT_SUPPORTED) blas_.check(status, "choosing a kernel");
  if (found == 0 && has_epilogue(product)) {
    ++missing_epilogues;
    return plan;
  }
  if (found == 0) {
    throw Error(ErrorCode::internal, "cuBLASLt has no kernel for {} by {} by {} from type {} to {} with epilogue {}",
                product.rows, product.input.columns, product.outputs, static_cast<int>(type_of(product.input.format)),
                static_cast<int>(type_of(product.result.format)), static_cast<int>(epilogue_of(product)));
  }
  plan.algorithm = best.algo;
  return plan;
}

bool Multiplier::queue(const Product& product, cudaStream_t stream) {
  if (!uses_epilogues_ && has_epilogue(product)) return false;
  const std::array shape{product.rows,
                         product.outputs,
                         product.input.columns,
                         product.input.stride,
                         product.weight.stride,
                         addend_of(product).stride,
                         product.result.stride,
                         static_cast<int>(product.input.format),
                         static_cast<int>(product.result.format),
                         static_cast<int>(epilogue_of(product)),
                         product.residual.data != nullptr ? 1 : 0};
  auto known = plans_.find(shape);
  if (known == plans_.end()) known = plans_.emplace(shape, plan_for(product)).first;
  const Plan& plan = known->second;
  if (!plan.algorithm) return false;
  if (product.bias.data != nullptr) set(plan, CUBLASLT_MATMUL_DESC_BIAS_POINTER, product.bias.data);
  const bool adds = product.residual.data != nullptr;
  const float kept = adds ? 1 : 0;
  const auto& addend = adds ? plan.residual : plan.result;  // one matrix must have one descriptor
  blas_.check(
      blas_.Matmul(handle_.get(), plan.operation.get(), &product.scale, product.weight.data, plan.weight.get(),
                   product.input.data, plan.input.get(), &kept, addend_of(product).data, addend.get(),
                   product.result.data, plan.result.get(), &*plan.algorithm, workspace_.get(), kWorkspaceBytes, stream),
      "multiplying");
  return true;
}

}  // namespace voxmill::cuda
