#pragma once

#include <memory>

#include "backends/cpu/packed_weights.h"
#include "graph/backend.h"

namespace voxmill {

// The fastest kernels that this CPU and VOXMILL_ISA allow. Throws if that variable names no instruction set.
const kernels::Kernels& chosen_kernels();

std::unique_ptr<Backend> make_cpu_backend(const Program& program, PackedWeights weights,
                                          const kernels::Kernels& kernels);

class CpuDevice final : public Device {
 public:
  // Without kernels it takes chosen_kernels().
  explicit CpuDevice(const kernels::Kernels* kernels = nullptr)
      : Device({.name = "cpu", .title = "the CPU", .precisions = {Precision::int8, Precision::float32}}),
        kernels_(kernels) {}

  static const Device& usual() {
    static const CpuDevice kUsual;
    return kUsual;
  }

  std::string version_line() const override { return fmt::format("instruction set: {}\n", chosen_kernels().name); }

  void compile(const NetworkMaker& make, Precision precision, const CompileOptions& /*options*/,
               const Metadata& metadata, AtomicFile& file, const StepObserver& observer) const override {
    write_packed_weights(make({})->program(), precision, metadata, file, observer);
  }

  std::unique_ptr<Backend> load(const Program& program, Precision precision, const Safetensors& file,
                                const ChecksumObserver& on_checksum) const override {
    PackedWeights weights(program, precision, file);
    on_checksum(weights.is_intact());
    return make_cpu_backend(program, std::move(weights), kernels_ != nullptr ? *kernels_ : chosen_kernels());
  }

 private:
  const kernels::Kernels* kernels_;
};

}  // namespace voxmill
