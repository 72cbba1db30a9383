#include "lab/uncached.h"

#include <fmt/format.h>

#include <random>

namespace voxmill {
namespace {

struct TemporaryPath {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("voxmill-{:08x}.safetensors", std::random_device()());

  ~TemporaryPath() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
};

struct BareProgram final : Network {
  explicit BareProgram(const Program& program) : bare(program) {}

  const Program& program() const override { return bare; }
  BatchLimits limits() const override { return {}; }
  std::vector<ChunkShape> shapes() const override { return {}; }

  const Program& bare;
};

}  // namespace

std::unique_ptr<Backend> make_uncached_backend(const Program& program, Precision precision, const Device& device,
                                               CompileOptions options) {
  static const TemporaryPath modules;  // the checks ask for many twice
  options.module_cache = modules.path;
  const TemporaryPath temporary;
  AtomicFile file(temporary.path);
  device.require_ops(program);
  device.compile([&](Capacity) { return std::make_shared<BareProgram>(program); }, precision, options, {}, file, {});
  file.commit();
  return device.load(program, precision, Safetensors(temporary.path), [](bool) {});
}

LoadedModel load_uncached(const std::filesystem::path& checkpoint, Precision precision, const Device& device,
                          const CompileOptions& options, Replication wanted) {
  const TemporaryPath temporary;
  compile_checkpoint(checkpoint, {checkpoint.filename(), "uncached", precision, &device}, temporary.path, {}, options);
  return load_compiled(temporary.path, device, Damage::refuse, wanted);
}

}  // namespace voxmill
