#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "speech/sample_source.h"
#include "speech/sound_frame.h"

namespace voxmill {

// Decodes and measures a long channel in parts, `readers()` at a time, and gives the frames to `take` in order. They
// are those of one reading from the start, since neighbouring parts must agree to the bit where they overlap. Returns
// how many samples there were. If it returns nothing, the channel is short, or the parts did not agree or met something
// irregular, and it must be read from its start for the frames that were not given.
std::optional<std::size_t> measure_in_parts(const SampleSource& source, const std::function<int()>& readers,
                                            const std::function<void(const SoundFrame&)>& take);

}  // namespace voxmill
