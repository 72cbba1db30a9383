#include "kernels/instruction_sets.h"

#if defined(__aarch64__)
#include <sys/auxv.h>
#elif defined(__x86_64__)
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include "kernels/audition.h"

namespace voxmill::kernels {

// clang-format off
namespace portable { extern const Kernels kKernels; }
namespace avx2 { extern const Kernels kKernels; }
namespace avx512 { extern const Kernels kKernels; }
namespace avx512_vnni { extern const Kernels kKernels; }
namespace amx { extern const Kernels kKernels; }
namespace neon_dot { extern const Kernels kKernels; }
// clang-format on

namespace {

#if defined(__x86_64__)
// Linux lets a process use the tiles only once it has asked. That also raises the least size of its signal stacks.
bool is_granted_tiles() {
  constexpr unsigned kTileAndInt8 = 3U << 24;
  constexpr int kRequestPermission = 0x1023;
  constexpr int kTileData = 18;
  unsigned unused[3] = {};
  unsigned features = 0;
  return __get_cpuid_count(7, 0, &unused[0], &unused[1], &unused[2], &features) != 0 &&
         (features & kTileAndInt8) == kTileAndInt8 && ::syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
}

bool amx_pays() {
  static const bool kPays = is_granted_tiles() && passes_audition(amx::kKernels, avx512_vnni::kKernels);
  return kPays;
}
#endif

}  // namespace

std::vector<InstructionSet> instruction_sets([[maybe_unused]] std::string_view cap) {
#if defined(__x86_64__)
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  const bool has_vnni = has_avx512 && __builtin_cpu_supports("avx512vnni");
  // Under a lower cap, no tile instruction may run.
  const bool wants_amx = cap.empty() || cap == amx::kKernels.name;
  return {{&portable::kKernels, true},
          {&avx2::kKernels, has_avx2},
          {&avx512::kKernels, has_avx512},
          {&avx512_vnni::kKernels, has_vnni},
          {&amx::kKernels, has_vnni && wants_amx && amx_pays()}};
#elif defined(__aarch64__)
  return {{&portable::kKernels, true}, {&neon_dot::kKernels, (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0}};
#else
  return {{&portable::kKernels, true}};
#endif
}

const Kernels* best_kernels(std::string_view cap) {
  const Kernels* best = nullptr;
  for (const InstructionSet& set : instruction_sets(cap)) {
    if (set.runs_here) best = set.kernels;
    if (cap == set.kernels->name) return best;
  }
  return cap.empty() ? best : nullptr;
}

}  // namespace voxmill::kernels
