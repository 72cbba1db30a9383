#pragma once

#include <filesystem>
#include <string>

namespace voxmill::test {

// Writes a small Parakeet with seeded random weights, laid out as transformers saves one. It has odd sizes and every
// optional bias, and gives nonsense words for any sound. A tdt is as sure of them as a trained model.
// An unsure-tdt, an rnnt and a ctc doubt them all, and so give way to key terms.
void write_tiny_checkpoint(const std::filesystem::path& folder, const std::string& kind = "tdt");

// The same for a Whisper that knows English, German and Japanese, and writes only lower-case letters.
void write_tiny_whisper(const std::filesystem::path& folder);

// The same for a BERT that has three labels, and knows the small letters, "Ann" and a few marks.
void write_tiny_bert(const std::filesystem::path& folder);

// The same for a CAM++ with one layer in each block.
void write_tiny_campplus(const std::filesystem::path& folder);

}  // namespace voxmill::test
