#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "audio/audio_input.h"
#include "support/temp_folder.h"

namespace voxmill::test {

constexpr int kRate = SampleSource::kSampleRate;

// Notes between 300 and 1,500 Hz, five a second, which every codec keeps. Each seed gives another tune.
std::vector<std::int16_t> tune(double seconds, unsigned seed = 1);

std::vector<float> scaled(std::span<const std::int16_t> samples);

// A WAV file with a 44-byte header. The channels of `samples` are interleaved.
std::string wav_bytes(std::span<const std::int16_t> samples, int channels = 1, int rate = kRate);

// Runs the ffmpeg program inside `folder`, and returns the path of `output`.
std::filesystem::path run_ffmpeg(const TempFolder& folder, const std::string& arguments, const std::string& output);

struct Decoded {
  std::vector<float> samples;
  double start_seconds = 0;
  std::vector<Warning> warnings;

  double seconds() const { return static_cast<double>(samples.size()) / kRate; }
  std::string codes() const;  // of the warnings, with spaces between
};

Decoded decode(const AudioInput& input, std::size_t read_size = 4096);

// Decodes `bytes` as they arrive through a pipe on standard input.
Decoded decode_piped(const std::string& bytes);

// The correlation over the length that both have: 1 for the same sound, and near 0 for another.
double likeness(std::span<const float> a, std::span<const float> b);

}  // namespace voxmill::test
