#include "backends/cuda/cuda_backend.h"

#include <algorithm>

#include "backends/cuda/narrow_numbers.h"
#include "backends/cuda/runtime/cuda_executor.h"

namespace voxmill::cuda {
namespace {

// A few small weights are stored as floats and used in another form.
std::vector<std::byte> reformed(const StoredWeights::Stored& stored, std::size_t count, const Placement& place) {
  std::vector<float> values(count);
  decode(stored.data, stored.format, values);
  for (float& value : values) value *= place.scale;
  std::vector<std::byte> bytes(count * size_of(place.format));
  encode(values, place.format, bytes.data());
  return bytes;
}

std::shared_ptr<const WeightsOnGpu> upload(const Layout& layout, const StoredWeights& weights, int gpu) {
  use_gpu(gpu);
  auto uploaded = std::make_shared<WeightsOnGpu>(WeightsOnGpu{gpu, allocate_on_gpu(layout.weight_bytes())});
  const Stream stream = make_stream();
  // The padding is multiplied too.
  if (layout.weight_bytes() > 0) {
    check(cudaMemsetAsync(uploaded->memory.get(), 0, layout.weight_bytes(), stream.get()), "clearing the weights");
  }
  for (int id = 0; id < std::ssize(layout.program().tensors); ++id) {
    const Tensor& tensor = layout.program().tensors[id];
    if (!tensor.is_weight()) continue;
    const Placement& place = layout[{id}];
    const std::size_t row_bytes = static_cast<std::size_t>(tensor.columns) * size_of(place.format);
    std::vector<std::byte> other_form;
    if (place.format != weights[id].format || place.scale != 1) {
      other_form = reformed(weights[id], static_cast<std::size_t>(tensor.rows) * tensor.columns, place);
    }
    check(cudaMemcpy2DAsync(uploaded->memory.get() + place.offset, place.row_bytes(),
                            other_form.empty() ? weights[id].data : other_form.data(), row_bytes, row_bytes,
                            tensor.rows, cudaMemcpyHostToDevice, stream.get()),
          "uploading the weights");
    wait_for(stream.get());
  }
  return uploaded;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Program& program, const StoredWeights& weights) : layout_(program, format_of(weights.precision())) {
    guards_.reserve(program.graphs.size());
    for (const Graph& graph : program.graphs) guards_.emplace_back(layout_, graph);
    copies_.resize(find_gpus().size());
    const KeptGpu kept;
    for (int gpu = 0; gpu < std::ssize(copies_); ++gpu) copies_[gpu] = upload(layout_, weights, gpu);
  }

  std::unique_ptr<Executor> make_executor(ThreadTeam& /*team*/, std::stop_token stop) const override {
    const auto least_used = std::ranges::min_element(copies_, {}, [](const auto& copy) { return copy.use_count(); });
    const KeptGpu kept;
    use_gpu((*least_used)->gpu);
    return std::make_unique<CudaExecutor>(layout_, guards_, *least_used, std::move(stop));
  }

 private:
  Layout layout_;
  std::vector<GraphGuards> guards_;
  std::vector<std::shared_ptr<const WeightsOnGpu>> copies_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Program& program, const StoredWeights& weights) {
  return std::make_unique<CudaBackend>(program, weights);
}

}  // namespace voxmill::cuda
