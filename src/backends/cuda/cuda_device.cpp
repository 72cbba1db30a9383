#include <algorithm>

#include "backends/cuda/cuda_backend.h"

namespace voxmill::cuda {
namespace {

class CudaDevice final : public Device {
 public:
  CudaDevice()
      : Device({.name = "cuda",
                .title = "a GPU",
                .precisions = {Precision::bfloat16, Precision::float16, Precision::float32},
                .lacked_ops = op::kHostOnlyNames,
                .replicas_per_unit = kReplicasPerGpu,
                .untested_on = "GPUs",
                .short_batch_note =
                    "GPU memory is short, so the batch size is at most {}; use fewer replicas, or free some"}) {}

  std::vector<std::string> find() const override {
    std::vector<std::string> names;
    for (const Gpu& gpu : find_gpus()) names.push_back(gpu.name);
    return names;
  }

  std::string version_line() const override {
    return toolkit_version().empty() ? "CUDA: not built in\n"
                                     : "CUDA: " + toolkit_version() + ", untested on real GPUs\n";
  }

  void compile(const NetworkMaker& make, Precision precision, const CompileOptions& /*options*/,
               const Metadata& metadata, AtomicFile& file, const StepObserver& observer) const override {
    write_stored_weights(make({})->program(), precision, metadata, file, observer);
  }

  // The fullest GPU must hold the weights and its share of the replicas.
  Capacity capacity(const NetworkMaker& make, Precision precision, const Safetensors& /*file*/,
                    Replication wanted) const override {
    const std::vector<Gpu> gpus = find_gpus();
    const Gpu& fullest = *std::ranges::min_element(gpus, {}, &Gpu::free_bytes);
    std::size_t needed = 0;
    const int share = wanted.replicas > 0 ? divide_up(wanted.replicas, static_cast<int>(gpus.size())) : kReplicasPerGpu;
    const int most = wanted.batch_size > 0 ? wanted.batch_size : make({Capacity::kMostChunks})->limits().usual_chunks;
    for (int chunks = std::min(most, Capacity::kMostChunks); chunks > 0; chunks = chunks * 3 / 4) {
      const std::shared_ptr<const Network> network = make({chunks});
      const Layout layout(network->program(), format_of(precision));
      needed = layout.weight_bytes() + share * (layout.replica_bytes() + kReplicaOverhead);
      if (needed <= fullest.free_bytes) return {chunks};
    }
    throw Error(
        ErrorCode::no_device,
        "out of GPU memory: the model and its replicas need {} MiB even for batches of one, and the {} has {} MiB "
        "free; free some, hide that GPU with CUDA_VISIBLE_DEVICES, or use fewer replicas or a smaller model",
        (needed >> 20) + 1, fullest.name, fullest.free_bytes >> 20);
  }

  std::unique_ptr<Backend> load(const Program& program, Precision precision, const Safetensors& file,
                                const ChecksumObserver& on_checksum) const override {
    const StoredWeights weights(program, precision, file);
    on_checksum(weights.is_intact());
    return make_backend(program, weights);
  }

  Fallbacks fallbacks() const override { return cuda::fallbacks(); }

  NumberFormats formats(const Program& program, Precision precision) const override {
    NumberFormats formats = Device::formats(program, Precision::float32);
    if (precision == Precision::float32) return formats;
    const Layout layout(program, format_of(precision));
    for (int at = 0; at < std::ssize(program.tensors); ++at) formats.bytes[at] = size_of(layout[{at}].format);
    for (const Graph& graph : program.graphs) {
      for (const Node& node : graph.nodes) {
        if (layout.narrows(node)) formats.narrowed.insert(&node);
        // Nearly all of subsampling's operations are in its pointwise products.
        const bool multiplies =
            name_of(node.op) == "subsample" || (name_of(node.op) == "linear" && may_narrow(program, node));
        const auto* attention = std::get_if<op::Attention>(&node.op);
        if (attention != nullptr ? layout.is_fused(*attention) : multiplies) formats.quantized.insert(&node);
      }
    }
    return formats;
  }
};

}  // namespace

const Device& device() {
  static const CudaDevice kDevice;
  return kDevice;
}

}  // namespace voxmill::cuda
