#include "runtime/gpu_room.h"

#include <algorithm>

#include "base/error.h"
#include "models/catalog.h"
#include "runtime/engine_options.h"

namespace voxmill {

Room room_on(std::span<const cuda::Gpu> gpus, const std::string& description, Precision precision, int replicas) {
  const cuda::Gpu& fullest = *std::ranges::min_element(gpus, {}, &cuda::Gpu::free_bytes);
  std::size_t needed = 0;
  for (Room room{Room::kMostGpuChunks}; room.gpu_chunks > 0; room.gpu_chunks /= 2) {
    const std::unique_ptr<SpeechModel> model = build_model(description, nullptr, room);
    const cuda::Layout layout(model->program(), cuda::format_of(precision));
    // Until the batch can shrink no more, it leaves space for as many as a tuning may ask for.
    const int usual = room.gpu_chunks > 1 ? EngineOptions::kMostTunedReplicasPerGpu : EngineOptions::kReplicasPerGpu;
    const int share = replicas > 0 ? divide_up(replicas, static_cast<int>(gpus.size())) : usual;
    needed = layout.weight_bytes() + share * (layout.replica_bytes() + cuda::kReplicaOverhead);
    if (needed <= fullest.free_bytes) return room;
  }
  throw Error(ErrorCode::no_device,
              "out of GPU memory: the model and its replicas need {} MiB even for batches of one, and the {} has {} "
              "MiB free; free "
              "some, hide that GPU with CUDA_VISIBLE_DEVICES, or use fewer replicas or a smaller model",
              (needed >> 20) + 1, fullest.name, fullest.free_bytes >> 20);
}

}  // namespace voxmill
