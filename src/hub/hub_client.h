#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/step_progress.h"
#include "hub/file_hash.h"
#include "hub/http_client.h"
#include "hub/partial_file.h"

namespace voxmill {

// owner/model or owner/model@revision. Its parts are safe in a path and in a URL.
struct HubName {
  std::string name;      // owner/model
  std::string revision;  // a branch, tag or commit; empty if none was given

  static std::optional<HubName> parse(std::string_view text);

  // The file in which NeMo looks for a model of this name.
  std::string nemo_archive() const { return name.substr(name.find('/') + 1) + ".nemo"; }

  // The revision, or main, as one segment of a path.
  std::string revision_segment() const;
};

// Undoes HubName::revision_segment.
std::string revision_in_segment(std::string segment);

// Whether `text` is lower-case hexadecimal digits, and has some.
bool is_hex(std::string_view text);

bool is_commit(std::string_view text);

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

  // The first of these that the model has.
  std::optional<HubFile> find_first(const std::string& name, const std::string& other);

  // Throws if the model lacks that file.
  HubFile require(const std::string& name);
  Error lacks(const std::string& name) const;

  // The file gets its name in `folder` only once its hash is right. Until then it is kept, to be resumed.
  void download(const HubFile& file, const std::filesystem::path& folder);

 private:
  std::optional<HubFile> look_up(const std::string& name, bool is_sure_of_model);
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
