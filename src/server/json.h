#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

namespace voxmill {

// Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

inline double to_thousandths(double value) { return std::isfinite(value) ? std::round(value * 1000) / 1000 : 0; }

}  // namespace voxmill
