#pragma once

// The core has no codecs, so its audio is float32 samples, mono at 16 kHz, with no header.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "speech/sample_source.h"

namespace voxmill::driver {

std::unique_ptr<SampleSource> open_raw_file(const std::string& path);

// The samples must outlive it.
std::unique_ptr<SampleSource> open_samples(std::span<const float> samples);

// A whole file that is one chunk. Throws, naming the file, if it is unreadable, too short or too long.
std::vector<float> read_clip(const std::string& path);

inline double seconds_of(std::size_t samples) { return static_cast<double>(samples) / SampleSource::kSampleRate; }

}  // namespace voxmill::driver
