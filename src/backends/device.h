#pragma once

// Where a network runs, and in what numbers.

#include <atomic>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "base/atomic_file.h"
#include "base/safetensors.h"
#include "base/step_progress.h"
#include "graph/backend.h"
#include "graph/network.h"

namespace voxmill {

enum class Precision { int8, float32, bfloat16, float16 };

std::string_view name_of(Precision precision);

// While one replica waits for its tokens, the encoders of the others keep the GPU busy.
inline constexpr int kReplicasPerGpu = 3;
inline constexpr int kMostTunedReplicasPerGpu = 2 * kReplicasPerGpu;

// Set by the library. A device must then leave alone what the program's other code may be using.
inline std::atomic<bool> is_guest_in_process = false;

// What a network's memory on a device is to be enough for. Zero means the usual.
struct Replication {
  int replicas = 0;
  int batch_size = 0;

  bool operator==(const Replication&) const = default;
};

// How often a device has taken a slower way, by its cause.
using Fallbacks = std::map<std::string, int>;

// What modules of static shapes are built for, and run on alone.
struct Target {
  std::string chip = "trn2";  // as its compiler names it
  int logical_cores = 0;      // physical cores in each logical one; none means what the runtime would use
};

// Only a device with static shapes heeds them.
struct CompileOptions {
  static constexpr int kLargestBatch = 128;

  Target target;
  int largest_batch = kLargestBatch;
  std::filesystem::path module_cache;  // none keeps nothing
};

// Where a program has fewer bits than float32.
struct NumberFormats {
  std::vector<int> bytes;           // of a number, by tensor
  std::set<const Node*> narrowed;   // they read, compute or write such numbers
  std::set<const Node*> quantized;  // their arithmetic is in int8, or on tensor cores
  std::set<const Node*> in_int16;   // their products may be, on a CPU that does those faster than floats
};

struct DeviceFacts {
  std::string_view name;              // for --device, and in compiled files
  std::string_view title;             // in a sentence
  std::vector<Precision> precisions;  // the default first
  std::string_view lacked_ops;        // their names, with spaces between
  int replicas_per_unit = 0;          // none where the cores decide
  bool has_static_shapes = false;
  std::string_view untested_on;       // the hardware that it has never met
  std::string_view short_batch_note;  // why a batch is at most {}
  std::string_view why_untimed;       // empty if profile and tune can run on it
};

class Device : public DeviceFacts {
 public:
  explicit Device(DeviceFacts facts) : DeviceFacts(std::move(facts)) {}
  virtual ~Device() = default;

  bool is_host() const { return replicas_per_unit == 0; }
  std::optional<Precision> precision_named(std::string_view wanted) const;

  // Throws `unsupported`, and names the op.
  void require_ops(const Program& program) const;

  // The names of its GPUs or cores; none on the host. Throws no_device if it has none.
  virtual std::vector<std::string> find() const { return {}; }

  // Its line of --version, if it has one.
  virtual std::string version_line() const { return ""; }

  // Tells its compiled files apart, beside their precision. Throws `usage` for options that it cannot follow.
  virtual std::string cache_key(const CompileOptions& /*options*/) const { return std::string(name); }

  virtual void compile(const NetworkMaker& make, Precision precision, const CompileOptions& options,
                       const Metadata& metadata, AtomicFile& file, const StepObserver& observer) const = 0;

  // Writes into a folder what an outside compiler would be given.
  virtual void emit(const NetworkMaker& make, Precision precision, const CompileOptions& options,
                    const std::filesystem::path& folder, const StepObserver& observer) const;

  // As near to what is wanted as a compiled file and the free memory allow.
  virtual Capacity capacity(const NetworkMaker& /*make*/, Precision /*precision*/, const Safetensors& /*file*/,
                            Replication /*wanted*/) const {
    return {};
  }

  // `on_checksum` hears whether that is right before the weights are used, and may throw.
  using ChecksumObserver = std::function<void(bool is_intact)>;
  virtual std::unique_ptr<Backend> load(const Program& program, Precision precision, const Safetensors& file,
                                        const ChecksumObserver& on_checksum) const = 0;

  // In this process so far.
  virtual Fallbacks fallbacks() const { return {}; }

  virtual NumberFormats formats(const Program& program, Precision precision) const;
};

}  // namespace voxmill
