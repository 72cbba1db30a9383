#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>

namespace voxmill::driver {

// It is flushed, so that a run that is stopped keeps what it had measured.
inline void print_json_line(const nlohmann::json& object) {
  std::puts(object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).c_str());
  std::fflush(stdout);
}

}  // namespace voxmill::driver
