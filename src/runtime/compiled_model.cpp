#include "runtime/compiled_model.h"

#include "backends/cpu/cpu_backend.h"
#include "backends/cuda/cuda_backend.h"
#include "models/catalog.h"
#include "runtime/gpu_room.h"

namespace voxmill {
namespace {

constexpr const char* kFormat = "voxmill";

ModelIdentity read_identity(Metadata& metadata) {
  if (metadata["format"] != kFormat) {
    throw Error(ErrorCode::bad_model, "voxmill did not compile it; for a checkpoint, give its folder");
  }
  const std::optional<Device> device = device_named(metadata["backend"]);
  const std::optional<Precision> precision = device ? precision_named(metadata["precision"], *device) : std::nullopt;
  if (metadata["format_version"] != std::to_string(kCompiledFormatVersion) || !device || !precision) {
    throw Error(ErrorCode::bad_model,
                "it has format version {:.20} for {:.20} in {:.20}, which this voxmill cannot run; upgrade voxmill or "
                "compile the model again",
                metadata["format_version"], metadata["backend"], metadata["precision"]);
  }
  return {metadata["name"], metadata["revision"], *precision, *device};
}

}  // namespace

std::string ModelIdentity::label() const { return fmt::format("{}@{}:{}", name, revision, name_of(precision)); }

Error naming_model(const Error& error, std::string_view model) {
  if (error.code() != ErrorCode::bad_model) return error;
  return {ErrorCode::bad_model, "cannot use the model {}: {}", model, error.what()};
}

void compile_checkpoint(const std::filesystem::path& folder, const ModelIdentity& identity,
                        const std::filesystem::path& output, const StepObserver& observer) {
  const std::string description = describe_checkpoint(folder);
  const Checkpoint checkpoint(folder);
  const std::unique_ptr<SpeechModel> model = build_model(description, &checkpoint);
  const Metadata metadata{{"format", kFormat},
                          {"format_version", std::to_string(kCompiledFormatVersion)},
                          {"backend", std::string(name_of(identity.device))},
                          {"precision", std::string(name_of(identity.precision))},
                          {"name", identity.name},
                          {"revision", identity.revision},
                          {"description", description}};
  AtomicFile file(output);
  const auto write = identity.device == Device::cpu ? write_packed_weights : cuda::write_stored_weights;
  write(model->program(), identity.precision, metadata, file, observer);
  file.commit();
}

LoadedModel load_compiled(const std::filesystem::path& path, const kernels::Kernels& kernels, Damage damage,
                          Device device, int replicas) {
  const Safetensors file(path);
  Metadata metadata = file.metadata();
  LoadedModel loaded{read_identity(metadata)};
  if (loaded.identity.device != device) {
    throw Error(ErrorCode::bad_model, "it was compiled for {0}; use --device {0}, or compile it for {1}",
                name_of(loaded.identity.device), name_of(device));
  }
  const Precision precision = loaded.identity.precision;
  if (device == Device::cuda) {
    const std::vector<cuda::Gpu> gpus = cuda::find_gpus();
    loaded.room = room_on(gpus, metadata["description"], precision, replicas);
    loaded.wanted_chunks = build_model(metadata["description"], nullptr, {Room::kMostGpuChunks})->limits().usual_chunks;
    for (const cuda::Gpu& gpu : gpus) loaded.gpus.push_back(gpu.name);
  }
  loaded.model = build_model(metadata["description"], nullptr, loaded.room);
  const Program& program = loaded.model->program();
  const auto checked = [&](auto weights) {
    loaded.is_intact = weights.is_intact();
    if (!loaded.is_intact && damage == Damage::refuse) {
      throw Error(ErrorCode::bad_model, "{} is damaged: its checksum is wrong; copy or compile it again",
                  file.file().name());
    }
    return weights;
  };
  loaded.backend = device == Device::cpu
                       ? make_cpu_backend(program, checked(PackedWeights(program, precision, file)), kernels)
                       : cuda::make_backend(program, checked(cuda::StoredWeights(program, precision, file)));
  return loaded;
}

}  // namespace voxmill
