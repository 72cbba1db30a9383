#pragma once

#include <cmath>

#include "base/json_text.h"

namespace voxmill {

inline double to_thousandths(double value) { return std::isfinite(value) ? std::round(value * 1000) / 1000 : 0; }

}  // namespace voxmill
