#include "kernels/instruction_sets.h"

#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace voxmill::kernels {

// clang-format off
namespace portable { extern const Kernels kKernels; }
namespace avx2 { extern const Kernels kKernels; }
namespace avx512 { extern const Kernels kKernels; }
namespace avx512_vnni { extern const Kernels kKernels; }
namespace neon_dot { extern const Kernels kKernels; }
// clang-format on

std::vector<InstructionSet> instruction_sets() {
#if defined(__x86_64__)
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return {{&portable::kKernels, true},
          {&avx2::kKernels, has_avx2},
          {&avx512::kKernels, has_avx512},
          {&avx512_vnni::kKernels, has_avx512 && __builtin_cpu_supports("avx512vnni")}};
#elif defined(__aarch64__)
  return {{&portable::kKernels, true}, {&neon_dot::kKernels, (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0}};
#else
  return {{&portable::kKernels, true}};
#endif
}

const Kernels* best_kernels(std::string_view cap) {
  const Kernels* best = nullptr;
  for (const InstructionSet& set : instruction_sets()) {
    if (set.runs_here) best = set.kernels;
    if (cap == set.kernels->name) return best;
  }
  return cap.empty() ? best : nullptr;
}

}  // namespace voxmill::kernels
