#include "backends/cuda/runtime/switches.h"

#include <cstdlib>
#include <string_view>

#include "backends/cuda/cuda_backend.h"

namespace voxmill::cuda {
namespace {

bool is_on(const char* name, bool by_default) {
  const char* setting = std::getenv(name);
  const std::string_view value = setting != nullptr ? setting : "";
  if (value.empty()) return by_default;
  if (value != "0" && value != "1") throw Error(ErrorCode::usage, "{} is '{:.20}'; use 0 or 1", name, value);
  return value == "1";
}

}  // namespace

bool uses_graphs() { return is_on("VOXMILL_CUDA_GRAPHS", !is_guest_in_process); }

bool uses_epilogues() { return is_on("VOXMILL_CUDA_EPILOGUES", true); }

Fallbacks fallbacks() { return {{"failed_captures", failed_captures}, {"missing_epilogues", missing_epilogues}}; }

}  // namespace voxmill::cuda
