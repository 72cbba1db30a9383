#include "lab/profile/profile.h"

#include <algorithm>

#include "backends/cpu/cpu_backend.h"
#include "base/cores.h"
#include "lab/profile/metering.h"
#include "lab/profile/peaks.h"

namespace voxmill {

double Roofline::seconds() const { return std::max({arithmetic, memory, cache}); }

Roofline roofline_of(const Cost& cost, const Profile& profile) {
  const Peaks& peaks = profile.peaks;
  const Demand& demand = cost.demand;
  const double peak = cost.is_quantized ? peaks.narrow_operations : peaks.float_operations * (cost.is_in_int16 ? 2 : 1);
  return {demand.operations / peak / profile.units(), demand.weight_bytes / peaks.memory_bytes / profile.units(),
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

Profile take_profile(const Device& device, const std::function<LoadedModel()>& load, const EngineOptions& options,
                     std::vector<TrialInput> inputs) {
  Profile profile{.cpu = cpu_name(), .instruction_set = chosen_kernels().name, .cores = usable_cores()};
  if (device.is_host()) profile.peaks = measure_peaks(chosen_kernels(), profile.cores);

  const double origin = wall_seconds();
  profile.model = load();
  const BatchLimits limits = profile.model.network->limits();
  profile.settings = with_defaults(options, profile.model);
  if (profile.is_on_gpu()) profile.settings.batch_size = std::min(profile.settings.batch_size, limits.chunks);
  Ledger ledger(origin, std::ranges::count_if(inputs, [](const TrialInput& input) { return bool{input.open}; }));
  for (TrialInput& input : inputs) input.open = input.open ? metered(std::move(input.open), ledger) : nullptr;
  const Trial trial = run_trial(metered(profile.model, ledger), profile.settings, inputs);
  profile.seconds = wall_seconds() - origin;

  if (profile.is_on_gpu()) {
    // Now the GPU is warm, and the replicas' memory is free again.
    profile.peaks = measure_gpu_peaks(device, profile.model.identity.precision);
  } else {
    // Two virtual cores may share a real one for a while, which halves every peak and shows on no clock.
    profile.peaks = highest_of(profile.peaks, measure_peaks(chosen_kernels(), profile.cores));
  }
  profile.audio_seconds = trial.audio_seconds;
  profile.effort = trial.effort;
  profile.failures = failures_of(trial, inputs);
  ledger.close(profile);
  return profile;
}

}  // namespace voxmill
