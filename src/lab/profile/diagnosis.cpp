#include "lab/profile/diagnosis.h"

#include <algorithm>
#include <optional>

#include "base/ascii.h"

namespace voxmill {
namespace {

constexpr double kLeastShare = 0.03;

// A call that needs less than this spends about as much again on starting, ending and cold caches.
constexpr double kSmallCallSeconds = 10e-6;

// Real kernels seldom pass this share of a bare loop's speed.
constexpr double kNearRoofline = 0.8;

const char* arithmetic_advice(double share, const Profile& profile) {
  if (profile.is_on_gpu()) {
    return share >= kNearRoofline
               ? "Little is left in the kernel. Use narrower arithmetic, a smaller model, or more or faster GPUs."
               : "Give it more rows with more inputs or a larger --batch-size, or look into it with Nsight Compute.";
  }
  return share >= kNearRoofline
             ? "Little is left in the kernel. Use narrower arithmetic, a smaller model, or more or faster cores."
             : "Look for spills in the inner loop, and for work around it: packing, rounding and the epilogue.";
}

Diagnosis diagnose_kernel(const Cost& cost, const Profile& profile) {
  const Roofline roofline = roofline_of(cost, profile);
  const double share = roofline.seconds() / cost.seconds;
  const double rows = cost.demand.rows / cost.calls;
  const double to_roofline = std::max(0.0, cost.seconds - roofline.seconds());
  const double to_arithmetic = std::max(0.0, cost.seconds - roofline.arithmetic);
  if (roofline.seconds() * profile.units() / cost.calls < kSmallCallSeconds && share < 0.5) {
    return {cost.name, "small_calls",
            fmt::format("{:.0f} calls of {:.1f} rows and {:.1f} microseconds reach {:.0f}% of the roofline", cost.calls,
                        rows, cost.seconds * profile.units() / cost.calls * 1e6, 100 * share),
            to_roofline, "Give each call more rows with a larger --batch-size, or fuse it into its neighbour."};
  }
  if (roofline.memory > roofline.arithmetic) {
    const std::string evidence =
        fmt::format("at {:.1f} rows a call, reading from memory needs {:.1f} times as long as the arithmetic", rows,
                    roofline.memory / roofline.arithmetic);
    if (cost.is_linear) {
      return {cost.name, "reloading_weights", evidence, to_arithmetic,
              "Let more rows share each load: a larger --batch-size, more inputs at once, or fewer --replicas."};
    }
    return {cost.name, "reading_caches", evidence, to_arithmetic,
            "Each chunk reads its own keys and values, so batches do not help. Store them in fewer bits."};
  }
  if (roofline.cache > roofline.arithmetic) {
    return {cost.name, "moving_values",
            fmt::format("it does little with each value, and reaches {:.0f}% of the {}'s speed", 100 * share,
                        profile.is_on_gpu() ? "memory" : "cache"),
            cost.seconds, "Fuse it into the kernel that makes or takes its values."};
  }
  return {cost.name, "arithmetic",
          fmt::format("it reaches {:.0f}% of the {} peak, at {:.0f} rows a call", 100 * share,
                      cost.is_quantized  ? narrow_name(profile)
                      : cost.is_in_int16 ? "int16"
                                         : "float",
                      rows),
          to_roofline, arithmetic_advice(share, profile)};
}

// What costs a GPU time for another reason than it does the CPU, or has another cure.
std::optional<Diagnosis> diagnose_beside_gpu(const Cost& cost) {
  const auto found = [&](const char* bound, const char* evidence, const char* advice) {
    return Diagnosis{cost.name, bound, evidence, cost.seconds, advice};
  };
  switch (cost.kind) {
    case CostKind::loading:
      return found("start_up", "the job is short beside uploading the weights and taking the replicas' memory",
                   "Give one command more inputs.");
    case CostKind::search:
      return found("host_code", "the GPU had no graph while replicas worked on the host",
                   "Hide it behind more --replicas, or take fewer steps with a larger --batch-size.");
    case CostKind::queue_waits:
      return found("starved_replicas", "replicas had no chunk while inputs were still being read",
                   "Give more inputs at once, in a cheaper codec, with more cores to decode them, or give Whisper its "
                   "--language.");
    case CostKind::idle:
      return found("unbalanced_replicas", "the GPU had no chunk left to work on",
                   "Give one command more inputs, and every GPU some --replicas.");
    default:
      return std::nullopt;
  }
}

Diagnosis diagnose_cost(const Cost& cost, const Profile& profile) {
  if (auto found = profile.is_on_gpu() ? diagnose_beside_gpu(cost) : std::nullopt) return *std::move(found);
  const auto outside_kernels = [&](const char* bound, const char* evidence, const char* advice) {
    return Diagnosis{cost.name, bound, evidence, cost.seconds, advice};
  };
  switch (cost.kind) {
    case CostKind::kernel:
      break;
    case CostKind::loading:
      return outside_kernels("start_up", "the job is short beside mapping and checking the weights",
                             "Give one command more inputs.");
    case CostKind::audio:
      return outside_kernels("audio", "the readers take this time from the replicas",
                             "Store the audio in a cheaper codec, mono at 16 kHz, and without video.");
    case CostKind::search:
      return outside_kernels("host_code", "it is spent between the graphs' runs",
                             "With Whisper, use a smaller --beam-size, or -f txt, which needs no word times.");
    case CostKind::launches:
      return outside_kernels(
          "launches", "the GPU was held for a graph, but ran none of its nodes",
          "An ordinary run overlaps this with other replicas' work. A larger --batch-size needs fewer.");
    case CostKind::queue_waits:
      return outside_kernels("starved_replicas", "replicas had no chunk while inputs were still being read",
                             "Read from faster storage, give more inputs at once, or give Whisper its --language.");
    case CostKind::idle:
      return outside_kernels("unbalanced_replicas", "cores had no chunk of their own, and too little to help with",
                             "Give one command more inputs, or use more --replicas of fewer --threads.");
    case CostKind::unused_cores:
      return outside_kernels("unused_cores", "there are fewer threads than cores",
                             "Leave out --replicas and --threads.");
    case CostKind::other_programs:
      return outside_kernels("busy_machine", "replicas had work but no core",
                             "Stop other programs, or use a machine whose cores are not shared.");
  }
  return diagnose_kernel(cost, profile);
}

// The encoder's time that went on something else than a first hearing of speech.
void diagnose_effort(const Profile& profile, std::vector<Diagnosis>& diagnoses) {
  const Effort& effort = profile.effort;
  double in_encoder = 0;
  for (const Cost& cost : profile.costs) {
    if (is_among(cost.name.substr(0, cost.name.find('/')), "encoder stem guard fitted_encoder"))
      in_encoder += cost.seconds;
  }
  const auto add = [&](const char* bound, double heard, const char* what, const char* advice) {
    if (heard == 0 || in_encoder * heard / effort.encoded() < kLeastShare * profile.seconds) return;
    diagnoses.push_back({"encoder", bound,
                         fmt::format("it heard {:.1f} s of {} beside {:.1f} s of speech", heard, what, effort.speech),
                         in_encoder * heard / effort.encoded(), advice});
  };
  add("pauses", effort.pauses, "pauses",
      "The model needs a little of each pause, and a recording under 30 s keeps its short ones whole.");
  add("second_tries", effort.retries, "second tries",
      "The model skipped speech. Check its language, and give people who talk at once a channel each.");
  add("padding", effort.padding, "padding",
      "Each chunk costs a whole window. For short recordings, use a model that has none, such as Parakeet.");
}

}  // namespace

std::vector<Diagnosis> diagnose(const Profile& profile) {
  std::vector<Diagnosis> diagnoses;
  for (const Cost& cost : profile.costs) {
    if (cost.seconds >= kLeastShare * profile.seconds) diagnoses.push_back(diagnose_cost(cost, profile));
  }
  diagnose_effort(profile, diagnoses);
  return diagnoses;
}

}  // namespace voxmill
