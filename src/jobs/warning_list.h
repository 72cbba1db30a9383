#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jobs/input.h"
#include "transcript/transcript.h"

namespace voxmill {

// The recordings of an output folder that have warnings. Each has a record of its own, so neither a kill nor a run
// beside this one loses any, and the list is put together from those. Failures throw write_failed.
class WarningList {
 public:
  WarningList(std::filesystem::path path, const std::filesystem::path& state_folder);

  const std::filesystem::path& path() const { return path_; }

  // Comes before the input's outputs are written.
  void add(const Input& input, const Transcript& transcript) const;

  // Comes after all of them were replaced by outputs without warnings.
  void remove(const Input& input) const;

  // Replaces the list, or removes it if it would be empty. Returns whether there is one.
  bool save() const;

 private:
  std::vector<std::string> rows() const;
  std::filesystem::path record_of(const Input& input) const;

  std::filesystem::path path_;
  std::filesystem::path records_;
};

}  // namespace voxmill
