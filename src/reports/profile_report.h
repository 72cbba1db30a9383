#pragma once

#include "lab/profile/profile.h"
#include "reports/document.h"

namespace voxmill {

Document document_of(const Profile& profile);
std::string json_of(const Profile& profile);

// In the Trace Event format, which Perfetto and Chrome open.
std::string trace_of(const Profile& profile);

}  // namespace voxmill
