#pragma once

#include <fmt/core.h>

#include <string>

#include "runtime/engine_options.h"

namespace voxmill {

// Such as "replicas 2, threads 1, ...".
inline std::string settings_text(const EngineOptions& settings) {
  std::string text;
  for (const auto& [name, value] : named_values(settings))
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, value);
  return text;
}

}  // namespace voxmill
