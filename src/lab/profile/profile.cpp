#include "lab/profile/profile.h"

#include <algorithm>

namespace voxmill {

double Roofline::seconds() const { return std::max({arithmetic, memory, cache}); }

Roofline roofline_of(const Cost& cost, const Profile& profile) {
  const Peaks& peaks = profile.peaks;
  const Demand& demand = cost.demand;
  return {demand.operations / (cost.is_quantized ? peaks.narrow_operations : peaks.float_operations) / profile.units(),
          demand.weight_bytes / peaks.memory_bytes / profile.units(),
          (demand.weight_bytes + demand.value_bytes) / peaks.cache_bytes / profile.units()};
}

NarrowLimit narrow_limit_of(const Profile& profile) {
  double at_peak = 0;
  double spent = 0;
  for (const Cost& cost : profile.costs) {
    if (!cost.is_quantized || !cost.is_linear) continue;
    at_peak += roofline_of(cost, profile).arithmetic;
    spent += cost.seconds;
  }
  if (at_peak == 0) return {};
  return {profile.audio_seconds / at_peak, at_peak / spent, at_peak / profile.seconds};
}

const char* narrow_name(const Profile& profile) { return profile.is_on_gpu() ? "tensor core" : "int8"; }

}  // namespace voxmill
