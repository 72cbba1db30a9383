#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace voxmill {

// How far a slow step of getting a model ready has come. The last report of a step has done == total.
struct StepProgress {
  std::string_view step;  // such as "downloading model.safetensors"
  std::uint64_t done_bytes = 0;
  std::uint64_t total_bytes = 0;
};

using StepObserver = std::function<void(const StepProgress&)>;

}  // namespace voxmill
