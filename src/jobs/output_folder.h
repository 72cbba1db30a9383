#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/atomic_file.h"

namespace voxmill {

// Gives each input a file of its own below one folder.
class OutputFolder {
 public:
  // Creates the folder. Throws `usage` if nothing could be written there.
  explicit OutputFolder(std::filesystem::path folder);

  // Keeps outputs from replacing a file that the job reads.
  void protect(const std::filesystem::path& file);

  // Keeps a file or a folder for voxmill's own use, and returns its path.
  std::filesystem::path reserve(const std::string& name);

  // The path below the folder for `name`, which loses any leading "/" and "..". Throws if an earlier owner has it.
  std::string claim(const std::string& name, std::string_view extension, const std::string& owner);

  std::filesystem::path path_of(const std::string& claimed) const { return folder_ / claimed; }

  // Writes a claimed file, whole or not at all. Another thread may be claiming.
  // It is no more readable than `recording`, or than a file that it replaces.
  void write(const std::string& claimed, std::string_view bytes, const std::filesystem::path& recording = {},
             AtomicFile::Rival rival = AtomicFile::Rival::replace) const;

  using Writer = std::function<void(AtomicFile&)>;
  void write(const std::string& claimed, const Writer& writer, const std::filesystem::path& recording,
             AtomicFile::Rival rival) const;

  // Empty if it cannot be read.
  std::string read(const std::string& claimed) const;

 private:
  // Who has this name, a file where it needs a folder, or a file below it.
  const std::string* rival_for(const std::string& name) const;

  std::filesystem::path folder_;
  std::filesystem::path canonical_folder_;
  std::size_t longest_name_;
  std::map<std::string, std::string> owners_;  // by name below the folder
};

}  // namespace voxmill
