#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/file_descriptor.h"

namespace voxmill {

// Those who write one hold to this, so that an endless source cannot fill the disk.
inline constexpr std::int64_t kMaxUnnamedGigabytes = 64;

// A name for messages: `what`, and where it is kept.
std::string in_temporary_folder(std::string_view what);

// A file in the temporary folder that ends with its last descriptor. Throws write_failed naming `name`.
FileDescriptor unnamed_file(std::string_view name);

}  // namespace voxmill
