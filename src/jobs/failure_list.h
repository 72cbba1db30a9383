#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>

#include "base/atomic_file.h"
#include "jobs/input.h"

namespace voxmill {

// The input as a row that gives the same output from any manifest.
RowOrigin row_to_repeat(const Input& input);

// A manifest of the inputs that failed, whose rows give the outputs that those would have had. Any thread may call it.
class FailureList {
 public:
  // The rows that the file holds stay in it, unless this run comes to their inputs.
  FailureList(std::filesystem::path path, const TranscribeOptions& options)
      : path_(std::move(path)), options_(options) {}

  const std::filesystem::path& path() const { return path_; }

  void forget(const Input& input);
  void add(const Input& input, const Error& error);

  // Replaces the file, or removes it if no row is left. Throws write_failed, also for what add() could not write.
  void save();

 private:
  void write(const std::string& row);

  std::mutex mutex_;
  std::filesystem::path path_;
  const TranscribeOptions& options_;           // whose redaction applies to those rows too
  std::unordered_set<std::uint64_t> reached_;  // hashes of the outputs that this run came to
  std::optional<AtomicFile> file_;
  std::optional<Error> write_error_;
};

}  // namespace voxmill
