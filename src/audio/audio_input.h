#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "audio/input_file.h"
#include "audio/raw_format.h"
#include "base/file_descriptor.h"
#include "speech/sample_source.h"

namespace voxmill {

inline constexpr int kMaxTracks = 64;

struct AudioOptions {
  bool keeps_channels_apart = false;   // otherwise only those that differ are heard apart, and the result is one
  std::optional<RawFormat> raw;        // completed; a file's own header comes before it
  int track = 0;                       // the only one to hear, counted from 1
  std::optional<double> most_seconds;  // a longer recording fails
};

struct AudioInput {
  std::optional<std::filesystem::path> path;  // none for standard input, a URL or bytes
  double offset_seconds = 0;
  std::optional<double> length_seconds;  // none for all that follows the offset
  std::string url;                       // it may hold a secret
  AudioOptions options;
  std::shared_ptr<const std::string> bytes;        // a whole file, in memory
  const FileDescriptor* file = nullptr;            // one that is open, and outlives the reading
  std::function<void(double seconds)> on_decoded;  // hears of each frame in each pass, and may wait or throw
  std::function<int()> readers;                    // how many threads may compare its channels; none means one
};

InputFile open_bytes(const AudioInput& input);

// The format of a file that has no header, if its name tells.
std::optional<RawFormat> raw_format_named_by(std::string_view name);

// Whether the file's content is a recording, or could not be examined.
bool may_be_recording(const std::filesystem::path& path, const std::optional<RawFormat>& raw);

// Opens any audio or video that FFmpeg decodes, known by its content. A URL's bytes must be in `file`.
// Errors give the cause and the cure, and leave naming the input to the caller.
std::unique_ptr<SampleSource> open_audio(const AudioInput& input);

}  // namespace voxmill
