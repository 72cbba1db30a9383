#include "transcript/warnings.h"

#include <fmt/core.h>

#include <algorithm>

namespace voxmill {

void place_warnings(Transcript& transcript) {
  const auto is_placed = [](const Warning& warning) { return warning.channel && warning.start && warning.end; };
  std::ranges::stable_sort(transcript.warnings, {},
                           [&](const Warning& warning) { return is_placed(warning) ? warning.start : std::nullopt; });
  for (Warning& warning : transcript.warnings) {
    if (is_placed(warning)) {
      const std::string where = transcript.channels > 1 ? fmt::format(" in channel {}", *warning.channel) : "";
      warning.message =
          fmt::format("from {:.1f} to {:.1f} s{}, {}", *warning.start, *warning.end, where, warning.message);
    }
    if (transcript.channels == 1) warning.channel = 0;
  }
}

}  // namespace voxmill
