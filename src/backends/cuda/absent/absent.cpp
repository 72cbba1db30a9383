#include "backends/cuda/cuda_backend.h"
#include "base/error.h"

namespace voxmill::cuda {
namespace {

Error not_built() {
  return {ErrorCode::no_device,
          "cannot use the device cuda: this voxmill was built without the CUDA toolkit; install that and build again, "
          "or use --device cpu"};
}

}  // namespace

Fallbacks fallbacks() { return {}; }

std::string toolkit_version() { return ""; }
std::vector<Gpu> find_gpus() { throw not_built(); }
std::unique_ptr<Backend> make_backend(const Program& /*program*/, const StoredWeights& /*weights*/) {
  throw not_built();
}

}  // namespace voxmill::cuda
