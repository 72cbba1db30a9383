#pragma once

#include <cmath>
#include <string>

#include "base/json_text.h"

namespace voxmill {

std::string random_uuid();

// The same for the same name, in every release.
std::string uuid_of_name(const std::string& name);

// Such as "2025-07-22T16:56:44.589Z".
std::string utc_now();

inline double to_thousandths(double value) { return std::isfinite(value) ? std::round(value * 1000) / 1000 : 0; }

}  // namespace voxmill
