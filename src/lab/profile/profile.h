#pragma once

// Where the time of one run went.

#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiled_model.h"
#include "lab/profile/node_demand.h"
#include "lab/profile/peaks.h"
#include "lab/trial.h"
#include "runtime/engine_options.h"

namespace voxmill {

enum class CostKind { kernel, loading, audio, search, launches, queue_waits, idle, unused_cores, other_programs };

// A row of the breakdown. Its seconds are those of all units, over the number of units, so rows add up to wall time.
struct Cost {
  std::string name;
  CostKind kind = CostKind::kernel;
  double seconds = 0;

  // The rest is for kernels.
  double calls = 0;
  bool is_quantized = false;
  bool is_linear = false;
  Demand demand;
  bool is_in_int16 = false;  // at twice the peak of floats
};

// A stretch of one thread's time, in seconds since the profile began.
struct Span {
  std::string_view name;  // a literal, or a node's
  double start = 0;
  double end = 0;
  int rows = 0;
};

struct Track {
  std::string name;
  std::vector<Span> stages;
  std::vector<Span> nodes;  // within the stages
};

struct Profile {
  LoadedModel model;  // it holds the names of the nodes
  std::string cpu;
  std::string instruction_set;
  int cores = 1;
  EngineOptions settings;
  Peaks peaks;
  double seconds = 0;
  double audio_seconds = 0;
  Effort effort;
  std::vector<Cost> costs;  // the largest first
  std::vector<Track> tracks;
  bool has_whole_tracks = true;  // a long run's end is left out of them, though not of the costs
  std::vector<std::string> failures;

  bool is_on_gpu() const { return !model.gpus.empty(); }

  // What the time is divided among: the GPUs, or else the cores.
  int units() const { return is_on_gpu() ? model.gpu_count() : cores; }
};

// The least time that each resource allows a kernel's calls, in the seconds of a Cost.
struct Roofline {
  double arithmetic = 0;
  double memory = 0;
  double cache = 0;

  double seconds() const;
};

Roofline roofline_of(const Cost& cost, const Profile& profile);

// How near the run came to what the narrow peak allows. All are zero if no linear layer is narrow.
struct NarrowLimit {
  double speed = 0;          // in audio seconds a second, if the linear layers ran at the peak and nothing else ran
  double linear_share = 0;   // of the peak, while they ran
  double process_share = 0;  // of that speed
};

NarrowLimit narrow_limit_of(const Profile& profile);

// What does the narrow arithmetic: "int8" or "tensor core".
const char* narrow_name(const Profile& profile);

// Measures one run from the loading of the model to the last transcript, and the peaks of its device.
Profile take_profile(const Device& device, const std::function<LoadedModel()>& load, const EngineOptions& options,
                     std::vector<TrialInput> inputs);

}  // namespace voxmill
