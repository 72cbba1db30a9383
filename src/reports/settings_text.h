#pragma once

#include <fmt/core.h>

#include <string>

#include "transcriber/saved_tuning.h"

namespace voxmill {

// Such as "replicas 2, threads 1, ...".
inline std::string settings_text(const EngineOptions& settings, bool is_on_gpu) {
  std::string text;
  for (const auto& [name, value] : settings_that_count(settings, is_on_gpu))
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, value);
  return text;
}

}  // namespace voxmill
