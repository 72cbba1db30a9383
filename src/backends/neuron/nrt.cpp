#include "backends/neuron/nrt.h"

#include <dlfcn.h>
#include <unistd.h>
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/error.h"

namespace voxmill::neuron {
namespace {

struct Status {
  int number;
  ErrorCode code;
  const char* cause;
  const char* cure;
};

constexpr ErrorCode kCoreFailed = ErrorCode::device_failed;
constexpr const char* kSeeLog = "NEURON_RT_LOG_LEVEL=INFO shows more";
constexpr const char* kReplace = "restart the instance, and replace it if this comes back";
constexpr const char* kSmaller = "use fewer replicas, or compile with a smaller --batch-size";
constexpr const char* kOtherProcess = "end the other process, or name free cores in NEURON_RT_VISIBLE_CORES";

constexpr Status kStatuses[] = {
    {1, kCoreFailed, "the runtime failed", kSeeLog},
    {kInvalidStatus, ErrorCode::internal, "the runtime found a name or size invalid", kSeeLog},
    {3, ErrorCode::internal, "the runtime did not know a handle", kSeeLog},
    {4, ErrorCode::out_of_memory, "its memory is full", kSmaller},
    {5, kCoreFailed, "it timed out", "raise NEURON_RT_EXEC_TIMEOUT, or restart the instance"},
    {6, kCoreFailed, "the hardware failed", kReplace},
    {7, kCoreFailed, "its queue is full", "use fewer replicas"},
    {9, ErrorCode::no_device, "too few cores are free", kOtherProcess},
    {10, ErrorCode::no_device, "the module is too new for the runtime", "upgrade aws-neuronx-runtime-lib"},
    {11, ErrorCode::out_of_memory, "the host's memory is full", kSmaller},
    {13, ErrorCode::internal, "the runtime has not started", kSeeLog},
    {14, kCoreFailed, "other code in this process closed the runtime", "start the process again"},
    {15, ErrorCode::internal, "its queue is empty", kSeeLog},
    {101, kCoreFailed, "an execution unit failed for good", kReplace},
    {1002, ErrorCode::internal, "it refused the inputs", kSeeLog},
    {1003, ErrorCode::bad_model, "a result was not a number", "check the model with 'voxmill verify'"},
    {1004, kCoreFailed, "the run ended with an error", kSeeLog},
    {1005, kCoreFailed, "another model or process has locked it", kOtherProcess},
    {1006, ErrorCode::internal, "an index was out of bounds", kSeeLog},
    {1100, kCoreFailed, "an exchange between cores is unfinished", kSeeLog},
    {1200, kCoreFailed, "an exchange between cores failed", kReplace},
    {1201, kCoreFailed, "its device memory has an uncorrectable error", kReplace},
    {1202, kCoreFailed, "its on-chip memory has an uncorrectable error", kReplace},
    {1203, kCoreFailed, "a transfer was aborted", kReplace},
    {1204, kCoreFailed, "its notification queue overflowed", kSeeLog},
    {1205, kCoreFailed, "its device memory has a repairable error", "reload the Neuron driver, or restart"},
    {1206, kCoreFailed, "its network proxy failed", kReplace},
};

constexpr int kNoFramework = 1;
constexpr int kOnDevice = 0;
constexpr int kOutputUsage = 1;

struct TensorInfo {
  char name[256];
  int usage;
  std::size_t bytes;
  int type;
  std::uint32_t* shape;
  std::uint32_t rank;
};
static_assert(sizeof(TensorInfo) == 296);

// Its entries follow it.
struct TensorInfoList {
  std::uint64_t count;
};

void* open_library() {
  void* library = ::dlopen("libnrt.so.1", RTLD_NOW);
  if (library != nullptr) return library;
  const std::string first_reason = ::dlerror();
  // AWS's package does not tell the loader of this folder.
  constexpr const char* kInstalled = "/opt/aws/neuron/lib/libnrt.so.1";
  library = ::dlopen(kInstalled, RTLD_NOW);
  if (library != nullptr) return library;
  const std::string reason = ::access(kInstalled, F_OK) == 0 ? ::dlerror() : first_reason;
  throw Error(ErrorCode::no_device,
              "--device neuron cannot load its runtime: {}; install AWS's aws-neuronx-runtime-lib, or use --device cpu",
              reason);
}

struct Symbol {
  void* library;
  const char* name;

  template <typename Function>
  operator Function*() const {
    if (void* address = ::dlsym(library, name)) return reinterpret_cast<Function*>(address);
    throw Error(ErrorCode::no_device, "libnrt has no {}; upgrade aws-neuronx-runtime-lib", name);
  }
};

struct Nrt {
  void* library = open_library();
  int (*count_cores)(std::uint32_t*) = Symbol{library, "nrt_get_visible_vnc_count"};
  int (*init)(int, const char*, const char*) = Symbol{library, "nrt_init"};
  int (*load)(const void*, std::size_t, std::int32_t, std::int32_t, void**) = Symbol{library, "nrt_load"};
  int (*unload)(void*) = Symbol{library, "nrt_unload"};
  int (*get_info)(void*, TensorInfoList**) = Symbol{library, "nrt_get_model_tensor_info"};
  int (*free_info)(TensorInfoList*) = Symbol{library, "nrt_free_model_tensor_info"};
  int (*allocate)(int, int, std::size_t, const char*, void**) = Symbol{library, "nrt_tensor_allocate"};
  void (*free)(void**) = Symbol{library, "nrt_tensor_free"};
  int (*write)(void*, const void*, std::size_t, std::size_t) = Symbol{library, "nrt_tensor_write"};
  int (*read)(const void*, void*, std::size_t, std::size_t) = Symbol{library, "nrt_tensor_read"};
  int (*make_set)(void**) = Symbol{library, "nrt_allocate_tensor_set"};
  void (*destroy_set)(void**) = Symbol{library, "nrt_destroy_tensor_set"};
  int (*add_to_set)(void*, const char*, void*) = Symbol{library, "nrt_add_tensor_to_tensor_set"};
  int (*execute)(void*, const void*, void*) = Symbol{library, "nrt_execute"};
};

const Nrt& nrt() {
  static const Nrt opened;
  return opened;
}

void check(int status, int core, const char* action) {
  if (status != 0) throw error_of_status(status, fmt::format("NeuronCore {} could not {}", core, action));
}

Handle new_tensor(int core, std::size_t bytes) {
  void* tensor = nullptr;
  check(nrt().allocate(kOnDevice, core, bytes, nullptr, &tensor), core, "make room for a tensor");
  return {tensor, [](void* old) { nrt().free(&old); }};
}

Handle new_set(int core) {
  void* set = nullptr;
  check(nrt().make_set(&set), core, "make a set of tensors");
  return {set, [](void* old) { nrt().destroy_set(&old); }};
}

Handle new_model(int core, std::string_view neff, const Target& target) {
  void* model = nullptr;
  const int status = nrt().load(neff.data(), neff.size(), core, -1, &model);
  if (status == kInvalidStatus) {
    throw Error(ErrorCode::no_device,
                "the Neuron runtime refuses code that was compiled for {}; if this machine has another chip, use "
                "'voxmill compile --device neuron --target CHIP' and give that file with -m",
                target.chip);
  }
  check(status, core, "load a module");
  return {model, [](void* old) { nrt().unload(old); }};
}

int start_runtime() {
  std::uint32_t count = 0;
  if (nrt().count_cores(&count) != 0 || count == 0) {
    throw Error(ErrorCode::no_device,
                "--device neuron finds no NeuronCore; use a Trainium or Inferentia2 instance with aws-neuronx-dkms, "
                "check NEURON_RT_VISIBLE_CORES, or use --device cpu");
  }
  if (const int status = nrt().init(kNoFramework, "", ""); status != 0) {
    throw Error(ErrorCode::no_device,
                "the Neuron runtime did not start (status {}); if another process holds its cores, end that or name "
                "free ones in NEURON_RT_VISIBLE_CORES",
                status);
  }
  return static_cast<int>(count);
}

}  // namespace

Error error_of_status(int status, std::string_view failure) {
  const Status* found = std::ranges::find(kStatuses, status, &Status::number);
  const Status known = found != std::end(kStatuses) ? *found : kStatuses[0];
  return {known.code, "{}: {} (status {}); {}", failure, known.cause, status, known.cure};
}

// There is no nrt_close, after which the runtime could not start again for the process's next engine.
int visible_cores() {
  static const int count = start_runtime();
  return count;
}

DeviceTensor::DeviceTensor(int core, std::size_t bytes)
    : core_(core), bytes_(bytes), handle_(new_tensor(core, bytes)) {}

void DeviceTensor::write(const void* from, std::size_t bytes, std::size_t offset) {
  check(nrt().write(handle_.get(), from, offset, bytes), core_, "write a tensor");
}

void DeviceTensor::read(void* to, std::size_t bytes) const {
  check(nrt().read(handle_.get(), to, 0, bytes), core_, "read a tensor");
}

LoadedNeff::LoadedNeff(int core, std::string_view neff, const Target& target)
    : core_(core), model_(new_model(core, neff, target)), inputs_(new_set(core)), outputs_(new_set(core)) {
  TensorInfoList* list = nullptr;
  check(nrt().get_info(model_.get(), &list), core, "list a module's tensors");
  const std::unique_ptr<TensorInfoList, int (*)(TensorInfoList*)> owner(list, nrt().free_info);
  for (const TensorInfo& info : std::span(reinterpret_cast<const TensorInfo*>(list + 1), list->count)) {
    wanted_[{info.name, ::strnlen(info.name, sizeof info.name)}] = {info.usage == kOutputUsage, info.bytes};
  }
}

void LoadedNeff::bind(const std::map<std::string, DeviceTensor*>& tensors) {
  for (const auto& [name, wanted] : wanted_) {
    const auto found = tensors.find(name);
    const std::size_t bytes = found == tensors.end() ? 0 : found->second->bytes_;
    if (bytes == 0 || bytes != wanted.bytes) {
      throw Error(ErrorCode::no_device,
                  "a compiled module wants {} bytes as {}, where voxmill has {}; compile the model again, or with "
                  "another release of neuronx-cc",
                  wanted.bytes, name, bytes);
    }
    check(nrt().add_to_set((wanted.is_output ? outputs_ : inputs_).get(), name.c_str(), found->second->handle_.get()),
          core_, "bind a tensor");
  }
}

void LoadedNeff::execute() { check(nrt().execute(model_.get(), inputs_.get(), outputs_.get()), core_, "run a module"); }

}  // namespace voxmill::neuron
