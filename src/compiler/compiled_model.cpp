#include "compiler/compiled_model.h"

#include "models/catalog.h"

namespace voxmill {
namespace {

constexpr const char* kFormat = "voxmill";

ModelIdentity read_identity(Metadata& metadata) {
  if (metadata["format"] != kFormat) {
    throw Error(ErrorCode::bad_model, "voxmill did not compile it; for a checkpoint, give its folder");
  }
  const Device* device = device_named(metadata["backend"]);
  const std::optional<Precision> precision =
      device != nullptr ? device->precision_named(metadata["precision"]) : std::nullopt;
  if (metadata["format_version"] != std::to_string(kCompiledFormatVersion) || !precision) {
    throw Error(ErrorCode::bad_model,
                "it has format version {:.20} for {:.20} in {:.20}, which this voxmill cannot run; upgrade voxmill or "
                "compile the model again",
                metadata["format_version"], metadata["backend"], metadata["precision"]);
  }
  return {metadata["name"], metadata["revision"], *precision, device};
}

NetworkMaker maker_of(std::string description, std::shared_ptr<const Checkpoint> weights, const Device& device) {
  return [description = std::move(description), weights = std::move(weights), &device](Capacity capacity) {
    std::shared_ptr<const Network> network = build_model(description, weights.get(), capacity);
    device.require_ops(network->program());
    return network;
  };
}

}  // namespace

std::string ModelIdentity::label() const { return fmt::format("{}@{}:{}", name, revision, name_of(precision)); }

Error naming_model(const Error& error, std::string_view model) {
  if (error.code() != ErrorCode::bad_model) return error;
  return {ErrorCode::bad_model, "cannot use the model {}: {}", model, error.what()};
}

NetworkMaker open_checkpoint(const std::filesystem::path& folder, const Device& device) {
  std::string description = describe_checkpoint(folder);
  return maker_of(std::move(description), std::make_shared<Checkpoint>(folder), device);
}

void compile_checkpoint(const std::filesystem::path& folder, const ModelIdentity& identity,
                        const std::filesystem::path& output, const StepObserver& observer,
                        const CompileOptions& options) {
  const std::string description = describe_checkpoint(folder);
  const NetworkMaker make = maker_of(description, std::make_shared<Checkpoint>(folder), *identity.device);
  const Metadata metadata{{"format", kFormat},
                          {"format_version", std::to_string(kCompiledFormatVersion)},
                          {"backend", std::string(identity.device->name)},
                          {"precision", std::string(name_of(identity.precision))},
                          {"name", identity.name},
                          {"revision", identity.revision},
                          {"description", description}};
  AtomicFile file(output);
  identity.device->compile(make, identity.precision, options, metadata, file, observer);
  file.commit();
}

LoadedModel load_compiled(const std::filesystem::path& path, const Device& device, Damage damage, int replicas) {
  const Safetensors file(path);
  Metadata metadata = file.metadata();
  LoadedModel loaded{read_identity(metadata)};
  if (loaded.identity.device->name != device.name) {
    throw Error(ErrorCode::bad_model, "it was compiled for {0}; use --device {0}, or compile it for {1}",
                loaded.identity.device->name, device.name);
  }
  const NetworkMaker make = maker_of(metadata["description"], nullptr, device);
  loaded.capacity = device.capacity(make, loaded.identity.precision, file, replicas);
  loaded.gpus = device.find();
  if (!device.is_host() && !device.has_static_shapes)
    loaded.wanted_chunks = make({Capacity::kMostChunks})->limits().usual_chunks;
  loaded.network = make(loaded.capacity);
  loaded.backend = device.load(loaded.network->program(), loaded.identity.precision, file, [&](bool is_intact) {
    loaded.is_intact = is_intact;
    if (is_intact || damage == Damage::tolerate) return;
    throw Error(ErrorCode::bad_model, "{} is damaged: its checksum is wrong; copy or compile it again",
                file.file().name());
  });
  return loaded;
}

}  // namespace voxmill
