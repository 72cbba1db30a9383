#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "base/step_progress.h"
#include "hub/file_hash.h"
#include "hub/http_client.h"
#include "hub/hub_name.h"
#include "hub/partial_file.h"

namespace voxmill {

struct HubFile {
  std::string name;
  std::string commit;
  std::uint64_t size = 0;
  HashKind hash_kind = HashKind::sha256;
  std::string hash;
};

// The files of one model on the Hub, all from one commit: the one at which the first file was found.
// It takes its settings from the HF_ variables.
class HubClient {
 public:
  HubClient(HubName model, StepObserver observer);

  void pin(const std::string& commit) { model_.revision = commit; }

  // None if the model lacks that file.
  std::optional<HubFile> find(const std::string& name);

  // Throws if the model lacks that file.
  HubFile require(const std::string& name);

  // The file gets its name in `folder` only once its hash is right. Until then it is kept, to be resumed.
  void download(const HubFile& file, const std::filesystem::path& folder);

 private:
  std::string path_of(const std::string& name) const;
  HubFile describe(const std::string& name, const HttpResponse& response) const;
  bool receive(const HubFile& file, PartialFile& partial);
  void report(const std::string& step, std::uint64_t done, std::uint64_t total) const;
  void wait_before_retry(const HttpResponse& response, int failures) const;
  [[noreturn]] void fail(const HttpResponse& response, std::string_view advice = "") const;

  std::string label_;  // the model as the user named it
  HubName model_;
  StepObserver observer_;
  bool has_token_;
  bool has_found_file_ = false;
  HttpClient http_;
};

}  // namespace voxmill
