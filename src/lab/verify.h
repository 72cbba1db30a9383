#pragma once

// Checks a loaded model against the float32 reference, which reads the checkpoint itself.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiled_model.h"
#include "lab/activation_dump.h"
#include "lab/batch_check.h"

namespace voxmill {

// Signal over noise.
struct Closeness {
  double decibels = 0;
  double least = 0;

  bool passed() const { return decibels >= least; }
};

struct LayerCheck {
  std::string name;
  Closeness accumulated;
  Closeness alone;
  std::optional<Closeness> against;  // none unless a dump has the layer

  bool passed() const { return accumulated.passed() && alone.passed() && (!against || against->passed()); }
};

struct Verification {
  std::vector<LayerCheck> layers;
  Recognized reference;
  std::optional<Recognized> device;  // none if it could not finish
  std::vector<BatchCheck> batches;
  std::vector<std::string> failures;  // a sentence for each; none means that it passed

  // Null if all passed.
  const LayerCheck* first_failed_layer() const;
};

struct VerifyOptions {
  const ActivationDump* dump = nullptr;  // of these very samples
  std::function<void(std::string_view)> on_step;
};

// Throws bad_model if the checkpoint is unusable, or has other layers than the model.
Verification verify(const LoadedModel& loaded, const std::filesystem::path& checkpoint, const Probe& probe,
                    const VerifyOptions& options);

}  // namespace voxmill
