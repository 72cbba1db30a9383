#pragma once

// A compiled model for Neuron: plain weights, as a GPU's file has them, and a NEFF for each module.

#include "backends/cuda/stored_weights.h"
#include "backends/neuron/module.h"
#include "backends/neuron/options.h"

namespace voxmill::neuron {

// Runs the compiler on modules of HLO. `options` has a checked target, and the batch that the program was built for.
void write_bundle(const Program& program, Precision precision, const std::vector<Module>& modules,
                  const CompileOptions& options, Metadata metadata, AtomicFile& file, const StepObserver& observer);

// Stops before the compiler, and writes the modules, their description and the weights into a folder.
void emit_modules(const Program& program, Precision precision, const std::vector<Module>& modules,
                  const std::filesystem::path& folder, const StepObserver& observer);

// Reading throws bad_model.
CompileOptions options_of_bundle(const Safetensors& file);

struct Bundle {
  Bundle(const Program& program, Precision precision, const Safetensors& file);

  bool is_intact() const { return weights.is_intact(); }

  cuda::StoredWeights weights;
  Target target;
  std::vector<Module> modules;  // with their NEFFs
};

}  // namespace voxmill::neuron
