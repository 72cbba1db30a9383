#pragma once

#include <filesystem>

namespace voxmill::test {

// Writes a small Parakeet with seeded random weights, laid out as transformers saves one. It has odd sizes and every
// optional bias, and gives nonsense words for any sound.
void write_tiny_checkpoint(const std::filesystem::path& folder);

}  // namespace voxmill::test
