#pragma once

#include <cstdint>
#include <optional>

#include "audio/input_file.h"

// FFmpeg reads a WAV, AVI, Ogg or MPEG-TS file that was cut short as if it were whole. These fields tell them apart.

namespace voxmill {

enum class RiffLength {
  whole,
  cut,
  unknown,  // written to a pipe, too long for its header or never closed: the samples run to the end of the file
};

// Of the RIFF chunk whose content starts at `data_start`: a WAV's samples, or all of an AVI.
RiffLength riff_length(InputFile& file, std::int64_t data_start);

struct OggEnding {
  bool cut = false;      // inside a page, or after one that is not marked as the last
  bool chained = false;  // it ends in another stream than it starts with, so its clock may restart
};

OggEnding ogg_ending(InputFile& file);

bool ends_inside_transport_packet(InputFile& file);

// Whether there is more than a chunk, a tag or some padding at `position`, where a file's samples are said to end.
bool has_samples_after(InputFile& file, std::int64_t position);

// Where another file of this one's kind starts, at or after `position`.
std::optional<std::int64_t> find_joined_file(InputFile& file, std::int64_t position);

}  // namespace voxmill
