#pragma once

#include <span>
#include <string>

#include "backends/cuda/cuda_backend.h"
#include "models/speech_model.h"

namespace voxmill {

// The largest batch for which the fullest GPU holds the weights and its share of the replicas, of which zero means the
// usual number. Throws no_device if none fits.
Room room_on(std::span<const cuda::Gpu> gpus, const std::string& description, Precision precision, int replicas);

}  // namespace voxmill
