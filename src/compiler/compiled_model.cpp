#include "compiler/compiled_model.h"

#include "models/catalog.h"

namespace voxmill {
namespace {

constexpr const char* kFormat = "voxmill";

std::string format_version_for(const std::string& fit) {
  return std::to_string(fit.empty() ? kCompiledFormatVersion : kFittedFormatVersion);
}

std::string description_of(const std::filesystem::path& folder, const FittedForm* form) {
  return describe_checkpoint(folder, form != nullptr ? &form->fit : nullptr);
}

ModelIdentity read_identity(Metadata& metadata) {
  if (metadata["format"] != kFormat) {
    throw Error(ErrorCode::bad_model, "voxmill did not compile it; for a checkpoint, give its folder");
  }
  const Device* device = device_named(metadata["backend"]);
  const std::optional<Precision> precision =
      device != nullptr ? device->precision_named(metadata["precision"]) : std::nullopt;
  if (metadata["format_version"] != format_version_for(metadata["fit"]) || !precision) {
    throw Error(ErrorCode::bad_model,
                "it has format version {:.20} for {:.20} in {:.20}, which this voxmill cannot run; upgrade voxmill or "
                "compile the model again",
                metadata["format_version"], metadata["backend"], metadata["precision"]);
  }
  return {metadata["name"], metadata["revision"], *precision, device, metadata["fit"]};
}

NetworkMaker maker_of(std::string description, std::shared_ptr<const Checkpoint> weights, const Device& device) {
  return [description = std::move(description), weights = std::move(weights), &device](Capacity capacity) {
    std::shared_ptr<const Network> network = build_model(description, weights.get(), capacity);
    device.require_ops(network->program());
    return network;
  };
}

}  // namespace

std::string ModelIdentity::versioned_name() const {
  return fmt::format("{}@{}{}{}", name, revision, fit.empty() ? "" : "+fit.", fit);
}

std::string ModelIdentity::label() const { return fmt::format("{}:{}", versioned_name(), name_of(precision)); }

Error naming_model(const Error& error, std::string_view model) {
  if (error.code() != ErrorCode::bad_model) return error;
  return {ErrorCode::bad_model, "cannot use the model {}: {}", model, error.what()};
}

NetworkMaker open_checkpoint(const std::filesystem::path& folder, const Device& device, const FittedForm* form) {
  std::string description = description_of(folder, form);
  return maker_of(std::move(description),
                  std::make_shared<Checkpoint>(folder, form != nullptr ? &form->tensors : nullptr), device);
}

void compile_checkpoint(const std::filesystem::path& folder, const ModelIdentity& identity,
                        const std::filesystem::path& output, const StepObserver& observer,
                        const CompileOptions& options, const FittedForm* form) {
  const NetworkMaker make = open_checkpoint(folder, *identity.device, form);
  Metadata metadata{{"format", kFormat},
                    {"format_version", format_version_for(identity.fit)},
                    {"backend", std::string(identity.device->name)},
                    {"precision", std::string(name_of(identity.precision))},
                    {"name", identity.name},
                    {"revision", identity.revision},
                    {"description", description_of(folder, form)}};
  if (!identity.fit.empty()) metadata["fit"] = identity.fit;
  AtomicFile file(output);
  identity.device->compile(make, identity.precision, options, metadata, file, observer);
  file.commit();
}

LoadedModel load_compiled(const std::filesystem::path& path, const Device& device, Damage damage, Replication wanted) {
  const Safetensors file(path);
  Metadata metadata = file.metadata();
  LoadedModel loaded{read_identity(metadata)};
  if (loaded.identity.device->name != device.name) {
    throw Error(ErrorCode::bad_model, "it was compiled for {0}; use --device {0}, or compile it for {1}",
                loaded.identity.device->name, device.name);
  }
  const NetworkMaker make = maker_of(metadata["description"], nullptr, device);
  loaded.capacity = device.capacity(make, loaded.identity.precision, file, wanted);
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
