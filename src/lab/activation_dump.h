#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/safetensors.h"

namespace voxmill {

// Another engine's activations, as bench/dump-activations writes them: a safetensors file with `samples`, and under a
// node's name all the rows that the node makes, run after run. Failures throw `usage` and name the file.
class ActivationDump {
 public:
  explicit ActivationDump(const std::filesystem::path& path);

  std::span<const float> samples() const { return samples_; }

  // Empty if the model takes none.
  std::string language() const;

  // Whether the recording that starts with these samples is the dump's, whichever decoder and mix made them.
  bool is_of(std::span<const float> recording) const;

  // Empty if there is no such layer.
  std::vector<std::int64_t> shape_of(const std::string& layer) const;

  // Fewer than `count` if the layer ends first.
  std::vector<float> values(const std::string& layer, std::size_t first, std::size_t count) const;

 private:
  std::filesystem::path path_;
  Safetensors file_;
  std::vector<float> samples_;
};

}  // namespace voxmill
