#pragma once

// What Hugging Face's own tools have saved on this machine. It is only ever read.

#include <filesystem>
#include <string>

#include "hub/hub_client.h"

namespace voxmill {

// HF_TOKEN, or else the one that `hf auth login` saved, or nothing.
std::string hub_token();

bool is_hub_offline();

class HuggingFaceCache {
 public:
  explicit HuggingFaceCache(const std::string& model_name);

  // The commit that it has for the revision, or nothing.
  std::string resolve(const HubName& model) const;

  // It may lack files, or not exist.
  std::filesystem::path snapshot(const std::string& commit) const { return folder_ / "snapshots" / commit; }

  // Whether it has the file, or has noted that the model has none.
  bool knows_of(const std::string& commit, const std::string& file) const;

  // Makes the file appear in `folder`, without a copy. Returns false if it cannot.
  bool lend(const std::string& commit, const std::string& file, const std::filesystem::path& folder) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace voxmill
