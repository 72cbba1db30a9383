#include "devices.h"

#include <cstdlib>
#include <mutex>

#include "errors.h"

namespace stand_in {
namespace {

thread_local int chosen_device = 0;
std::mutex totals_mutex;
Counts totals;

cudaError_t check_device(int device) {
  if (device_count() <= 0) return fail(cudaErrorNoDevice);
  return device >= 0 && device < device_count() ? cudaSuccess : fail(cudaErrorInvalidDevice);
}

}  // namespace

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr && *text != 0 ? std::atoi(text) : otherwise;
}

int device_count() { return setting("STAND_IN_GPUS", 1); }
int current_device() { return chosen_device; }
int device_major() { return setting("STAND_IN_MAJOR", 9); }
size_t device_bytes() { return static_cast<size_t>(setting("STAND_IN_MEMORY_MIB", 16384)) << 20; }

bool has_faulted() {
  const int most = setting("STAND_IN_KERNELS", -1);
  return most >= 0 && counts().kernels_run > most;
}

void tally(int64_t Counts::*counter, size_t amount) {
  const std::lock_guard lock(totals_mutex);
  totals.*counter += static_cast<int64_t>(amount);
}

Counts counts() {
  const std::lock_guard lock(totals_mutex);
  return totals;
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = device_count();
  return check_device(0);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (const cudaError_t error = check_device(device)) return error;
  *properties = {"stand-in on the CPU", device_bytes(), device_major(), 0};
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = chosen_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (const cudaError_t error = check_device(device)) return error;
  chosen_device = device;
  return cudaSuccess;
}
