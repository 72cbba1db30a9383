#pragma once

#include <filesystem>
#include <string>

namespace voxmill::test {

// Writes a small Parakeet with seeded random weights, laid out as transformers saves one. It has odd sizes and every
// optional bias, and gives nonsense words for any sound. The head is tdt, rnnt or ctc.
void write_tiny_checkpoint(const std::filesystem::path& folder, const std::string& head = "tdt");

// The same for a Whisper that knows English, German and Japanese, and writes only lower-case letters.
void write_tiny_whisper(const std::filesystem::path& folder);

}  // namespace voxmill::test
