#pragma once

namespace voxmill {

// From now on, Ctrl-C and SIGTERM print this line, which must last for ever, before they end the process.
void announce_interrupts(const char* line);

}  // namespace voxmill
