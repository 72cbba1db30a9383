#pragma once

#include <cstdint>

#include "audio/input_file.h"

// FFmpeg reads a WAV, Ogg or MPEG-TS file that was cut short as if it were whole. These few fields tell the two apart.

namespace voxmill {

enum class WavLength {
  whole,
  cut,
  unknown,  // written to a pipe, or too long for its header: the samples run to the end of the file
};

// `data_start` is the position of the first sample.
WavLength wav_length(InputFile& file, std::int64_t data_start);

struct OggEnding {
  bool cut = false;      // inside a page
  bool chained = false;  // it ends in another stream than it starts with, so its clock may restart
};

OggEnding ogg_ending(InputFile& file);

bool ends_inside_transport_packet(InputFile& file);

}  // namespace voxmill
