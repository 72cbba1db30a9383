// cuBLASLt's descriptors and checks.

#include <cublasLt.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "devices.h"
#include "errors.h"
#include "handles.h"
#include "product.h"
#include "streams.h"
#include "vectors.h"

struct cublasLtContext {
  int device = stand_in::current_device();
};

struct cublasLtMatmulDescOpaque_t {
  int32_t transpose_a = CUBLAS_OP_N;
  int32_t transpose_b = CUBLAS_OP_N;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const void* bias = nullptr;
};

struct cublasLtMatrixLayoutOpaque_t {
  size_t bytes() const { return ((columns - 1) * stride + rows) * stand_in::size_of(element); }

  stand_in::Element element;
  size_t rows, columns, stride;
};

struct cublasLtMatmulPreferenceOpaque_t {
  uint64_t workspace_bytes = 0;
  uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
  std::array<uint32_t, 4> alignments = {256, 256, 256, 256};
};

namespace stand_in {
namespace {

using Operation = cublasLtMatmulDescOpaque_t;
using Layout = cublasLtMatrixLayoutOpaque_t;
using Preference = cublasLtMatmulPreferenceOpaque_t;

// What a cublasLtMatmulAlgo_t holds.
struct Choice {
  uint64_t problem;
  uint64_t workspace_bytes;
  std::array<uint32_t, 4> alignments;
  uint32_t bias_alignment;
};
static_assert(sizeof(Choice) <= sizeof(cublasLtMatmulAlgo_t));

cublasStatus_t invalid(const char* reason) {
  explain(reason);
  return CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t unsupported(const char* reason) {
  explain(reason);
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

template <class T>
cublasStatus_t create_handle(T** handle, T value = {}) {
  if (handle == nullptr) return invalid("nowhere to put the handle");
  *handle = Handles<T>::add(std::make_shared<T>(value));
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t destroy_handle(T* handle) {
  return Handles<T>::remove(handle) ? CUBLAS_STATUS_SUCCESS : invalid("destroying what is not a live cuBLASLt handle");
}

template <class T>
cublasStatus_t set_field(T& field, const void* value, size_t bytes) {
  if (value == nullptr || bytes != sizeof(T)) return invalid("an attribute has the wrong size");
  std::memcpy(&field, value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

struct Problem {
  cublasStatus_t check() const {
    const auto context = Handles<cublasLtContext>::find(handle);
    if (!context) return CUBLAS_STATUS_NOT_INITIALIZED;
    if (context->device != current_device()) return invalid("the cuBLASLt handle's device is not the current one");
    if (!Handles<Operation>::find(operation)) return invalid("not a live descriptor");
    for (const Layout* layout : {a, b, c, d}) {
      if (!Handles<Layout>::find(layout)) return invalid("not a live layout");
      if (layout->rows == 0 || layout->columns == 0 || layout->stride < layout->rows) {
        return invalid("a matrix is empty, or its columns overlap");
      }
      if (std::max(layout->columns, layout->stride) > INT32_MAX) return unsupported("a matrix is too large");
    }
    if (operation->transpose_a != CUBLAS_OP_T || operation->transpose_b != CUBLAS_OP_N) {
      return unsupported("only A transposed times B is offered");
    }
    const uint32_t rest = operation->epilogue & ~uint32_t{CUBLASLT_EPILOGUE_BIAS};
    if (operation->epilogue != CUBLASLT_EPILOGUE_DEFAULT && operation->epilogue != CUBLASLT_EPILOGUE_BIAS &&
        rest != CUBLASLT_EPILOGUE_RELU && rest != CUBLASLT_EPILOGUE_GELU) {
      return unsupported("unknown epilogue");
    }
    if (a->rows != b->rows || d->rows != a->columns || d->columns != b->columns || c->rows != d->rows ||
        c->columns != d->columns) {
      return invalid("the shapes of a product do not fit");
    }
    if (a->element != b->element || c->element != d->element ||
        (d->element != a->element && d->element != Element::kFloat)) {
      return unsupported("the types of a product do not fit");
    }
    return CUBLAS_STATUS_SUCCESS;
  }

  uint64_t hash() const {
    uint64_t mixed = operation->epilogue;
    for (const Layout* layout : {a, b, c, d}) {
      for (const size_t part : {static_cast<size_t>(layout->element), layout->rows, layout->columns, layout->stride}) {
        mixed = (std::rotl(mixed, 23) ^ part) * 0x9E3779B97F4A7C15U;
      }
    }
    return mixed;
  }

  // Like the library, this takes the bias's alignment from the pointer that is set at the time.
  Choice choose(const Preference& preference) const {
    const uint32_t bias_alignment = 1U << std::countr_zero(address_of(operation->bias) | 16);
    return {hash(), std::min<uint64_t>(preference.workspace_bytes, 4096), preference.alignments, bias_alignment};
  }

  Product product() const {
    Product made{d->rows, d->columns, a->rows, a->element, d->element};
    made.a_stride = a->stride;
    made.b_stride = b->stride;
    made.c_stride = c->stride;
    made.d_stride = d->stride;
    if (has(CUBLASLT_EPILOGUE_BIAS)) made.bias = operation->bias;
    if (has(CUBLASLT_EPILOGUE_RELU)) made.activation = Product::kRelu;
    if (has(CUBLASLT_EPILOGUE_GELU)) made.activation = Product::kGelu;
    return made;
  }

  bool has(cublasLtEpilogue_t step) const { return (operation->epilogue & step) != 0; }

  const cublasLtContext* handle;
  const Operation* operation;
  const Layout *a, *b, *c, *d;
};

struct Operand {
  bool overlaps(const Operand& other) const {
    if (pointer == nullptr || other.pointer == nullptr) return false;
    const size_t size = size_of(layout.element);
    const size_t other_size = size_of(other.layout.element);
    // Column by column, since two matrices may be interleaved.
    for (size_t i = 0, j = 0; i < layout.columns && j < other.layout.columns;) {
      const uintptr_t start = address_of(pointer) + i * layout.stride * size;
      const uintptr_t other_start = address_of(other.pointer) + j * other.layout.stride * other_size;
      if (start < other_start + other.layout.rows * other_size && other_start < start + layout.rows * size) return true;
      ++(start < other_start ? i : j);
    }
    return false;
  }

  const void* pointer;  // null if it is not used
  Layout layout;
  size_t alignment;
};

cublasStatus_t claim_operands(Work& work, const Problem& problem, const Product& p, const Choice& choice,
                              const Operand& workspace) {
  const Operand a{p.a, *problem.a, choice.alignments[0]};
  const Operand b{p.b, *problem.b, choice.alignments[1]};
  const Operand c{p.c, *problem.c, choice.alignments[2]};
  const Operand d{p.d, *problem.d, choice.alignments[3]};
  const Operand bias{p.bias, {p.output, p.m, 1, p.m}, choice.bias_alignment};
  for (const Operand& operand : {a, b, c, d, bias, workspace}) {
    if (operand.pointer == nullptr) continue;
    if (address_of(operand.pointer) % std::max(operand.alignment, size_of(operand.layout.element)) != 0) {
      return unsupported("an operand is less aligned than was promised");
    }
    const auto found = allocation_at(operand.pointer);
    if (!found || found->device != current_device() || !found->holds(operand.pointer, operand.layout.bytes())) {
      return invalid("an operand reaches outside this device's allocations");
    }
    work.touches.push_back(found);
  }
  const bool in_place = p.c == p.d && p.c_stride == p.d_stride;
  if (d.overlaps(a) || d.overlaps(b) || d.overlaps(bias) || (!in_place && d.overlaps(c))) {
    die("a product's result overlaps one of its operands");
  }
  for (const Operand& operand : {a, b, c, d, bias}) {
    if (workspace.overlaps(operand)) die("a product's workspace overlaps one of its operands");
  }
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace
}  // namespace stand_in

using namespace stand_in;

const char* cublasLtGetStatusString(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_SUCCESS:
      return "success";
    case CUBLAS_STATUS_NOT_INITIALIZED:
      return "not initialised";
    case CUBLAS_STATUS_ALLOC_FAILED:
      return "out of memory";
    case CUBLAS_STATUS_INVALID_VALUE:
      return "invalid value";
    case CUBLAS_STATUS_EXECUTION_FAILED:
      return "the launch failed";
    case CUBLAS_STATUS_NOT_SUPPORTED:
      return "not supported";
  }
  return "unknown status";
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  if (device_count() <= 0 || forbid_in_capture() != cudaSuccess) return CUBLAS_STATUS_NOT_INITIALIZED;
  return create_handle(handle);
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy_handle(handle); }
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t operation) { return destroy_handle(operation); }
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) { return destroy_handle(layout); }
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create_handle(preference);
}
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return destroy_handle(preference);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* operation, cublasComputeType_t compute,
                                        cudaDataType_t scale) {
  if (compute != CUBLAS_COMPUTE_32F || scale != CUDA_R_32F) return unsupported("only sums in float are offered");
  return create_handle(operation);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t bytes) {
  if (!Handles<Operation>::find(operation)) return invalid("not a live descriptor");
  switch (attribute) {
    case CUBLASLT_MATMUL_DESC_TRANSA:
      return set_field(operation->transpose_a, value, bytes);
    case CUBLASLT_MATMUL_DESC_TRANSB:
      return set_field(operation->transpose_b, value, bytes);
    case CUBLASLT_MATMUL_DESC_EPILOGUE:
      return set_field(operation->epilogue, value, bytes);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER:
      return set_field(operation->bias, value, bytes);
  }
  return invalid("unknown attribute");
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t stride) {
  const auto length = static_cast<size_t>(stride);
  switch (type) {
    case CUDA_R_32F:
      return create_handle(layout, {Element::kFloat, rows, columns, length});
    case CUDA_R_16F:
      return create_handle(layout, {Element::kHalf, rows, columns, length});
    case CUDA_R_16BF:
      return create_handle(layout, {Element::kBfloat, rows, columns, length});
  }
  return unsupported("unknown type");
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t attribute, const void* value,
                                                    size_t bytes) {
  if (!Handles<Preference>::find(preference)) return invalid("not a live preference");
  if (attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES)
    return set_field(preference->workspace_bytes, value, bytes);
  if (attribute == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) return set_field(preference->reductions, value, bytes);
  const auto matrix = static_cast<size_t>(attribute - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES);
  if (matrix >= preference->alignments.size()) return invalid("unknown attribute");
  return set_field(preference->alignments[matrix], value, bytes);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a_layout, cublasLtMatrixLayout_t b_layout,
                                              cublasLtMatrixLayout_t c_layout, cublasLtMatrixLayout_t d_layout,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int* found) {
  if (wanted < 1 || results == nullptr || found == nullptr) return invalid("no room for an algorithm");
  *found = 0;
  const Problem problem{handle, operation, a_layout, b_layout, c_layout, d_layout};
  if (const cublasStatus_t status = problem.check()) return status;
  if (!Handles<Preference>::find(preference)) return invalid("not a live preference");
  for (size_t i = 0; i < 4; ++i) {
    const uint32_t alignment = preference->alignments[i];
    if (!std::has_single_bit(alignment) || alignment < size_of((i < 2 ? a_layout : d_layout)->element)) {
      return unsupported("an alignment is less than an element, or no power of two");
    }
  }
  if (operation->epilogue != CUBLASLT_EPILOGUE_DEFAULT && setting("STAND_IN_NO_EPILOGUES", 0) == 1) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  const Choice choice = problem.choose(*preference);
  results[0] = {{}, choice.workspace_bytes, CUBLAS_STATUS_SUCCESS, 1};
  std::memcpy(&results[0].algo, &choice, sizeof choice);
  *found = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha, const void* a,
                              cublasLtMatrixLayout_t a_layout, const void* b, cublasLtMatrixLayout_t b_layout,
                              const void* beta, const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* algo, void* workspace,
                              size_t workspace_bytes, cudaStream_t stream) {
  const Problem problem{handle, operation, a_layout, b_layout, c_layout, d_layout};
  if (const cublasStatus_t status = problem.check()) return status;
  if (alpha == nullptr || beta == nullptr) return invalid("alpha or beta is missing");
  Choice choice = problem.choose({workspace_bytes});
  if (algo != nullptr) std::memcpy(&choice, algo, sizeof choice);
  if (choice.problem != problem.hash()) return unsupported("the algorithm was chosen for another problem");
  if (workspace_bytes < choice.workspace_bytes || address_of(workspace) % 256 != 0 ||
      (workspace == nullptr && workspace_bytes != 0)) {
    return invalid("the workspace is too small, or not aligned to 256 bytes");
  }

  Product product = problem.product();
  product.alpha = *static_cast<const float*>(alpha);
  product.beta = *static_cast<const float*>(beta);
  product.a = a;
  product.b = b;
  product.c = product.beta != 0 ? c : nullptr;
  product.d = d;
  if (a == nullptr || b == nullptr || d == nullptr || (product.beta != 0 && c == nullptr) ||
      (problem.has(CUBLASLT_EPILOGUE_BIAS) && product.bias == nullptr)) {
    return invalid("an operand is missing");
  }

  Work work{[product, workspace, used = choice.workspace_bytes] {
    if (used != 0) std::memset(workspace, 0xFF, used);
    compute(product);
    const size_t row_bytes = product.d_stride * size_of(product.output);
    for (size_t row = setting("STAND_IN_RIGHT_ROWS", INT32_MAX); row < product.n; ++row) {
      std::memset(static_cast<char*>(product.d) + row * row_bytes, 0, product.m * size_of(product.output));
    }
    tally(&Counts::kernels_run);
  }};
  const size_t halves = workspace_bytes / 2;
  const Operand scratch{halves != 0 ? workspace : nullptr, {Element::kHalf, halves, 1, halves}, 256};
  if (const cublasStatus_t status = claim_operands(work, problem, product, choice, scratch)) return status;
  const cudaError_t error = OpenStream(stream, OpenStream::kCurrentDevice).submit(std::move(work));
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}
