#pragma once

// ModelScope, the hub of the speaker model's maker. Its replies state no hash, so each file is pinned here.

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>

#include "base/step_progress.h"

namespace voxmill {

struct PinnedFile {
  std::string_view model;  // owner/model
  std::string_view tag;
  std::string_view name;
  std::uint64_t bytes;
  std::string_view sha256;

  // What stands for a commit in the cache.
  std::string commit() const { return std::string(sha256.substr(0, 40)); }
};

inline constexpr PinnedFile kSpeakerWeights{"iic/speech_campplus_sv_zh_en_16k-common_advanced", "v1.0.0",
                                            "campplus_cn_en_common.pt", 28'044'640,
                                            "92f29b94e6948786a26778c9e302525d185bb08c8b9f5252ed98776902840199"};

// The file gets its name in `folder` only if its hash is right. Throws download_failed, which says how to do without.
void download_pinned(const PinnedFile& file, const std::filesystem::path& folder, const StepObserver& observer,
                     const std::stop_token& stop);

}  // namespace voxmill
