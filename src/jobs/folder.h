#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jobs/input.h"

namespace voxmill {

struct FolderSearch {
  std::optional<std::filesystem::path> output_folder;  // which is left out
  std::optional<RawFormat> raw;
};

struct SkippedFiles {
  struct Kind {
    std::size_t count = 0;
    std::vector<std::string> first_names;
  };

  std::size_t count = 0;
  std::map<std::string, Kind> kinds;  // by extension

  void add(const std::filesystem::path& path);
};

// Visits the recordings below `folder` in the order of their names, reading one folder at a time. A file counts as one
// by its extension, or else by its content. Links are followed, but no folder is searched twice.
void visit_folder(const std::filesystem::path& folder, const FolderSearch& options, const InputVisitor& visit,
                  SkippedFiles& skipped);

}  // namespace voxmill
