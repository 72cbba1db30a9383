#include "runtime/gpu_room.h"

#include <algorithm>

#include "base/error.h"
#include "models/catalog.h"
#include "runtime/engine_options.h"

namespace voxmill {

Room room_on(std::span<const cuda::Gpu> gpus, const std::string& description, Precision precision) {
  constexpr int kMostGpuChunks = 256;
  const cuda::Gpu& fullest = *std::ranges::min_element(gpus, {}, &cuda::Gpu::free_bytes);
  std::size_t needed = 0;
  for (Room room{kMostGpuChunks}; room.gpu_chunks > 0; room.gpu_chunks /= 2) {
    const std::unique_ptr<SpeechModel> model = build_model(description, nullptr, room);
    const cuda::Layout layout(model->program(), cuda::format_of(precision));
    // Until the batch can shrink no more, it leaves space for twice the replicas, which a user or `tune` may ask for.
    const int replicas = EngineOptions::kReplicasPerGpu * (room.gpu_chunks > 1 ? 2 : 1);
    needed = layout.weight_bytes() + replicas * (layout.replica_bytes() + cuda::kReplicaOverhead);
    if (needed <= fullest.free_bytes) return room;
  }
  throw Error(ErrorCode::no_device,
              "out of GPU memory: the model needs {} MiB even for batches of one, and the {} has {} MiB free; free "
              "some, hide that GPU with CUDA_VISIBLE_DEVICES, or use a smaller model",
              (needed >> 20) + 1, fullest.name, fullest.free_bytes >> 20);
}

}  // namespace voxmill
