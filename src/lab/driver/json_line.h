#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>
#include "base/json_text.h"

namespace voxmill::driver {

// It is flushed, so that a run that is stopped keeps what it had measured.
inline void print_json_line(const nlohmann::json& object) {
  std::puts(json_text(object).c_str());
  std::fflush(stdout);
}

}  // namespace voxmill::driver
