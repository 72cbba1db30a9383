// The stand-in computes what a GPU would, and its guards fire.

#include <cublasLt.h>
#include <gtest/gtest.h>
#include <mma.h>
#include <stand_in.h>

#include <cstdlib>
#include <thread>
#include <vector>

namespace {

namespace wmma = nvcuda::wmma;

class StandIn : public testing::Test {
 protected:
  StandIn() { cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking); }

  ~StandIn() override {
    cudaSetDevice(0);
    for (void* pointer : owned) EXPECT_EQ(cudaFree(pointer), cudaSuccess);
    cudaStreamDestroy(stream);
    for (const char* name : {"STAND_IN_GPUS", "STAND_IN_MEMORY_MIB"}) unsetenv(name);
  }

  // Device memory is the host's, so the tests read it directly.
  template <class T = float>
  T* allocate(size_t count) {
    T* pointer = nullptr;
    EXPECT_EQ(cudaMalloc(&pointer, count * sizeof(T)), cudaSuccess);
    owned.push_back(pointer);
    return pointer;
  }

  template <class Kernel, class... Arguments>
  cudaError_t launch(dim3 grid, dim3 block, Kernel kernel, Arguments... arguments) {
    const cudaLaunchConfig_t config{grid, block, 0, stream};
    return cudaLaunchKernelEx(&config, +kernel, arguments...);
  }

  template <class Kernel, class... Arguments>
  void run(dim3 grid, dim3 block, Kernel kernel, Arguments... arguments) {
    ASSERT_EQ(launch(grid, block, kernel, arguments...), cudaSuccess);
    ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  }

  cudaStream_t stream = nullptr;
  std::vector<void*> owned;
};

__global__ void put(float* out, int at, float value) { out[at] = value; }

// Threads beyond `used` leave before the barrier.
__global__ void sum_block(float* out, unsigned used, bool with_barrier) {
  __shared__ float partial[32];
  if (threadIdx.x >= used) return;
  auto sum = static_cast<float>(threadIdx.x + blockIdx.x);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  if (with_barrier) __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < used / 32; ++warp) sum += partial[warp];
  out[blockIdx.x] = sum;
}

__global__ void multiply(float* out, const __half* a, const __half* b, unsigned stride) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  const int own_elements = sums.num_elements;
  wmma::fill_fragment(sums, 1);
  wmma::load_matrix_sync(left, a, stride);
  wmma::load_matrix_sync(right, b, stride);
  wmma::mma_sync(sums, left, right, sums);
  // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it misses that just this many were filled.
  for (int i = 0; i < own_elements; ++i) sums.x[i] *= 2;
  wmma::store_matrix_sync(out, sums, 16, wmma::mem_row_major);
}

TEST_F(StandIn, RoundsToNearestEven) {
  for (unsigned short bits = 0; bits < 0x7BFF; ++bits) {
    const float middle = (__half2float({bits}) + __half2float({static_cast<unsigned short>(bits + 1)})) / 2;
    ASSERT_EQ(__half_as_ushort(__float2half(middle)), bits + bits % 2);
    ASSERT_EQ(__half_as_ushort(__float2half(-nextafterf(middle, 0))), bits | 0x8000);
    ASSERT_EQ(__half_as_ushort(__float2half(nextafterf(middle, 1e9))), bits + 1);
    ASSERT_EQ(__bfloat16_as_ushort(__float2bfloat16(__uint_as_float(bits << 16 | 0x8000))), bits + bits % 2);
  }
  EXPECT_EQ(__half2float(__float2half(65519)), 65504);
  EXPECT_EQ(__half2float(__float2half(65520)), INFINITY);
  EXPECT_TRUE(std::isnan(__half2float(__float2half(NAN))));
}

TEST_F(StandIn, RunsBlocksOnSeveralHostThreads) {
  const auto work = [](float* out) {
    cudaLaunchConfig_t config{4, 1024};
    cudaStreamCreateWithFlags(&config.stream, cudaStreamNonBlocking);
    cudaLaunchKernelEx(&config, sum_block, out, 96, true);
    cudaStreamDestroy(config.stream);
    for (int block = 0; block < 4; ++block) EXPECT_EQ(out[block], 4560 + 96 * block);
  };
  const std::jthread first(work, allocate(4));
  const std::jthread second(work, allocate(4));
}

TEST_F(StandIn, ShowsAMissingBarrier) {
  float* out = allocate(2);
  run(2, 96, sum_block, out, 96, false);
  EXPECT_TRUE(out[0] != 4560 || out[1] != 4656);
}

TEST_F(StandIn, StopsAtDivergence) {
  float* out = allocate(1);
  EXPECT_DEATH(run(1, 32, sum_block, out, 31, true), "exited or missing lanes");
  EXPECT_DEATH(run(1, 32, [] { threadIdx.x == 0 ? __syncthreads() : __syncwarp(); }), "deadlock");
  const auto two_barriers = [] {
    if (threadIdx.x < 32) return __syncthreads();
    __syncthreads();
  };
  EXPECT_DEATH(run(1, 64, two_barriers), "different __syncthreads");
}

TEST_F(StandIn, MultipliesTiles) {
  auto* a = allocate<__half>(512);
  for (int i = 0; i < 512; ++i) a[i] = __float2half(static_cast<float>(i % 23));
  float* out = allocate(256);
  run(1, 32, multiply, out, a, a + 256, 16);
  for (int i = 0; i < 256; ++i) {
    float sum = 1;
    for (int k = 0; k < 16; ++k) sum += __half2float(a[i / 16 * 16 + k]) * __half2float(a[256 + i % 16 * 16 + k]);
    ASSERT_EQ(out[i], 2 * sum);
  }
  EXPECT_DEATH(run(1, 32, multiply, out, a + 8, a, 16), "32 bytes");
  EXPECT_DEATH(run(1, 32, multiply, out, a, a, 20), "stride");
  const auto own_stride = [](float* to, const __half* from) { multiply(to, from, from, 16 + threadIdx.x / 16 * 8); };
  EXPECT_DEATH(run(1, 32, own_stride, out, a), "disagree");
}

TEST_F(StandIn, ChecksLaunches) {
  float* out = allocate(1);
  EXPECT_EQ(launch(0, 1, put, out, 0, 1), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch({1, 65536}, 1, put, out, 0, 1), cudaErrorInvalidConfiguration);
  EXPECT_EQ(launch(1, {64, 32}, put, out, 0, 1), cudaErrorInvalidConfiguration);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidConfiguration);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  float on_host = 0;
  EXPECT_DEATH(run(1, 1, put, &on_host, 0, 1), "cannot reach");
  setenv("STAND_IN_GPUS", "2", 1);
  ASSERT_EQ(cudaSetDevice(1), cudaSuccess);
  EXPECT_EQ(launch(1, 1, put, out, 0, 1), cudaErrorInvalidResourceHandle);
  setenv("STAND_IN_GPUS", "0", 1);
  EXPECT_EQ(cudaSetDevice(0), cudaErrorNoDevice);
  unsetenv("STAND_IN_GPUS");
}

TEST_F(StandIn, GuardsMemory) {
  constexpr size_t kCount = 10'000'001;
  float* large = allocate(kCount);
  EXPECT_EQ(stand_in::bytes_in_use(0), 4 * kCount);
  cudaMemsetAsync(large + 1, 0, 4 * (kCount - 2), stream);
  cudaStreamSynchronize(stream);
  EXPECT_TRUE(std::isnan(large[0]) && std::isnan(large[kCount - 1]));
  EXPECT_TRUE(large[1] == 0 && large[kCount / 2] == 0 && large[kCount - 2] == 0);

  float* small = allocate(3);
  float host[4] = {};
  EXPECT_DEATH(run(1, 1, put, small, 64, 1), "");
  EXPECT_DEATH((run(1, 1, put, small, 3, 1), cudaFree(small)), "outside an allocation|use-after-poison");
  EXPECT_EQ(cudaMemcpyAsync(small, host, 16, cudaMemcpyHostToDevice, stream), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyAsync(host, small, 4, cudaMemcpyHostToDevice, stream), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy2DAsync(small, 4, host, 8, 8, 1, cudaMemcpyHostToDevice, stream), cudaErrorInvalidPitchValue);
  EXPECT_DEATH(cudaMemcpyAsync(small, small + 1, 8, cudaMemcpyDeviceToDevice, stream), "overlap");
  EXPECT_EQ(cudaFree(small + 1), cudaErrorInvalidValue);
  setenv("STAND_IN_MEMORY_MIB", "39", 1);
  EXPECT_EQ(cudaMalloc(&small, 1 << 20), cudaErrorMemoryAllocation);
}

TEST_F(StandIn, DefersWorkAndStagesOnlyPageableMemory) {
  float* out = allocate(3);
  float pageable = 1;
  float* pinned = nullptr;
  cudaHostAlloc(&pinned, 4, cudaHostAllocDefault);
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDefault);
  *pinned = 1;
  cudaMemcpyAsync(out, &pageable, 4, cudaMemcpyHostToDevice, stream);
  cudaMemcpyAsync(out + 1, pinned, 4, cudaMemcpyHostToDevice, stream);
  cudaEventRecord(event, stream);
  launch(1, 1, put, out, 2, 3);
  pageable = *pinned = 2;
  EXPECT_EQ(cudaEventElapsedTime(&pageable, event, event), cudaErrorNotReady);
  cudaEventSynchronize(event);
  EXPECT_TRUE(out[0] == 1 && out[1] == 2 && std::isnan(out[2]));
  cudaFreeHost(pinned);
  EXPECT_EQ(out[2], 3);
  cudaEventDestroy(event);
}

TEST_F(StandIn, CapturesWithoutRunning) {
  float* out = allocate(1);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  const int64_t before = stand_in::counts().kernels_run;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  launch(1, 1, put, out, 0, 5);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphDestroy(graph);
  cudaGraphLaunch(exec, stream);
  cudaGraphLaunch(exec, stream);
  cudaStreamSynchronize(stream);
  EXPECT_EQ(*out, 5);
  EXPECT_EQ(stand_in::counts().kernels_run - before, 2);
  EXPECT_DEATH((cudaFree(out), cudaGraphLaunch(exec, stream), cudaStreamSynchronize(stream)), "was freed");
  cudaGraphExecDestroy(exec);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  EXPECT_EQ(cudaMalloc(&out, 4), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
}

class StandInProduct : public StandIn {
 protected:
  static constexpr size_t kM = 37, kN = 5, kK = 19;

  void SetUp() override {
    for (size_t i = 0; i < kK * kM; ++i) a[i] = __float2bfloat16(sinf(static_cast<float>(i)));
    for (size_t i = 0; i < kK * kN; ++i) b[i] = __float2bfloat16(cosf(static_cast<float>(i)));
    for (size_t i = 0; i < kM * kN; ++i) c[i] = static_cast<float>(i % 7) - 3;
    cublasLtCreate(&handle);
    cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    const cublasOperation_t transposed = CUBLAS_OP_T;
    const cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_GELU_BIAS;
    cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, &transposed, 4);
    cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, 4);
    cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &c, 8);
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes, 8);
  }

  cublasStatus_t product(float* d, size_t n, bool choose = true) {
    cublasLtMatrixLayout_t of_a, of_b, of_d;
    cublasLtMatrixLayoutCreate(&of_a, CUDA_R_16BF, kK, kM, kK);
    cublasLtMatrixLayoutCreate(&of_b, CUDA_R_16BF, kK, n, kK);
    cublasLtMatrixLayoutCreate(&of_d, CUDA_R_32F, kM, n, kM);
    int found = 0;
    if (choose) cublasLtMatmulAlgoGetHeuristic(handle, operation, of_a, of_b, of_d, of_d, preference, 1, &best, &found);
    const float alpha = 0.5F, beta = 2;
    const cublasStatus_t status = cublasLtMatmul(handle, operation, &alpha, a, of_a, b, of_b, &beta, c, of_d, d, of_d,
                                                 &best.algo, workspace, workspace_bytes, stream);
    for (auto* layout : {of_a, of_b, of_d}) cublasLtMatrixLayoutDestroy(layout);
    cudaStreamSynchronize(stream);
    return status;
  }

  __nv_bfloat16* a = allocate<__nv_bfloat16>(kK * kM);
  __nv_bfloat16* b = allocate<__nv_bfloat16>(kK * kN);
  float* c = allocate(kM * kN);  // its first column is the bias too
  size_t workspace_bytes = 8192;
  char* workspace = allocate<char>(workspace_bytes);
  cublasLtHandle_t handle = nullptr;
  cublasLtMatmulDesc_t operation = nullptr;
  cublasLtMatmulPreference_t preference = nullptr;
  cublasLtMatmulHeuristicResult_t best{};
};

TEST_F(StandInProduct, ComputesEachColumnAlike) {
  float* all = allocate(kM * kN);
  float* one = allocate(kM);
  ASSERT_EQ(product(all, kN), CUBLAS_STATUS_SUCCESS);
  for (size_t i = 0; i < kM * kN; ++i) {
    double x = 2 * c[i] + c[i % kM];
    for (size_t k = 0; k < kK; ++k)
      x += 0.5 * __bfloat162float(a[i % kM * kK + k]) * __bfloat162float(b[i / kM * kK + k]);
    ASSERT_NEAR(all[i], x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))), 1e-5);
  }
  ASSERT_EQ(product(one, 1), CUBLAS_STATUS_SUCCESS);
  for (size_t i = 0; i < kM; ++i) ASSERT_EQ(one[i], all[i]);
}

TEST_F(StandInProduct, RefusesMisuse) {
  float* d = allocate(2 * kM);
  EXPECT_EQ(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, &d, 8), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(product(d, 3), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(product(d, 1, false), CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(product(d + 4, 1), CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_DEATH(product(reinterpret_cast<float*>(a), 1), "overlaps");
  workspace_bytes = 256;
  EXPECT_EQ(product(d, 1), CUBLAS_STATUS_INVALID_VALUE);
}

}  // namespace
