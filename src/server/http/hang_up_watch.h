#pragma once

#include <stop_token>
#include <thread>

#include "base/file_descriptor.h"

namespace voxmill {

// While it lives, it requests a stop when nothing more can be read from a socket.
class HangUpWatch {
 public:
  HangUpWatch(int socket, std::stop_source hung_up);
  ~HangUpWatch();

 private:
  FileDescriptor ending_;
  std::jthread thread_;
};

}  // namespace voxmill
