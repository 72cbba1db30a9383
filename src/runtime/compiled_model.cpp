#include "runtime/compiled_model.h"

#include "backends/cpu/cpu_backend.h"
#include "models/catalog.h"

namespace voxmill {
namespace {

constexpr const char* kFormat = "voxmill";
constexpr const char* kBackend = "cpu";

}  // namespace

std::string_view name_of(Precision precision) { return precision == Precision::int8 ? "int8" : "float32"; }

std::optional<Precision> precision_named(std::string_view name) {
  for (const Precision precision : {Precision::int8, Precision::float32}) {
    if (name == name_of(precision)) return precision;
  }
  return std::nullopt;
}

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
  const Metadata metadata{{"format", kFormat},         {"format_version", std::to_string(kCompiledFormatVersion)},
                          {"backend", kBackend},       {"precision", std::string(name_of(identity.precision))},
                          {"name", identity.name},     {"revision", identity.revision},
                          {"description", description}};
  AtomicFile file(output);
  write_packed_weights(model->program(), identity.precision, metadata, file, observer);
  file.commit();
}

LoadedModel load_compiled(const std::filesystem::path& path, const kernels::Kernels& kernels, Damage damage) {
  const Safetensors file(path);
  Metadata metadata = file.metadata();
  if (metadata["format"] != kFormat) {
    throw Error(ErrorCode::bad_model, "voxmill did not compile it; for a checkpoint, give its folder");
  }
  const std::optional<Precision> precision = precision_named(metadata["precision"]);
  if (metadata["format_version"] != std::to_string(kCompiledFormatVersion) || metadata["backend"] != kBackend ||
      !precision) {
    throw Error(ErrorCode::bad_model,
                "it has format version {:.20} for {:.20} in {:.20}, which this voxmill cannot run; upgrade voxmill or "
                "compile the model again",
                metadata["format_version"], metadata["backend"], metadata["precision"]);
  }
  LoadedModel loaded{{metadata["name"], metadata["revision"], *precision},
                     build_model(metadata["description"], nullptr)};
  const Program& program = loaded.model->program();
  PackedWeights weights(program, *precision, file);
  loaded.is_intact = weights.is_intact();
  if (!loaded.is_intact && damage == Damage::refuse) {
    throw Error(ErrorCode::bad_model, "{} is damaged: its checksum is wrong; copy or compile it again",
                file.file().name());
  }
  loaded.backend = make_cpu_backend(program, std::move(weights), kernels);
  return loaded;
}

}  // namespace voxmill
