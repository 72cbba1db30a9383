#pragma once

#include "server/deepgram/listen_options.h"

namespace voxmill {

std::string listen_reply(const Transcript& transcript, const ListenOptions& options, const std::string& request_id,
                         const std::string& sha256);

}  // namespace voxmill
