#pragma once

#include <stop_token>
#include <string>

#include "base/file_descriptor.h"

namespace voxmill {

// Downloads an HTTP or HTTPS address into an unnamed file. A broken transfer is resumed. No error quotes the address.
FileDescriptor fetch(const std::string& url, const std::stop_token& stop);

}  // namespace voxmill
