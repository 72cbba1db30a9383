#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/compiled_model.h"

namespace voxmill::driver {

// What follows a command's name.
struct Arguments {
  std::vector<std::string> paths;
  const Device* device = &host_device();
  std::vector<Precision> precisions;  // the one that was named, or all of the device's with its default first
  std::vector<int> batch_sizes;       // the model's usual one if none is named
  CompileOptions compile_options;
  int replicas = 0;
  int runs = 1;
  int fills = 3;       // how often a timed run fills every replica's batch, at least
  double seconds = 1;  // that a timed run lasts, at least

  // Throws `usage`.
  explicit Arguments(std::span<char* const> words);

  // From that path, which is a compiled file or a checkpoint folder.
  LoadedModel load_model(std::size_t place = 0) const;

  // The files from that path on, each a chunk.
  std::vector<std::vector<float>> load_clips(std::size_t first_path = 1) const;

  // Without those that the model has no room for. Throws `usage` if that leaves none.
  std::vector<int> batch_sizes_within(const BatchLimits& limits) const;
};

}  // namespace voxmill::driver
