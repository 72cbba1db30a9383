#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace voxmill {

// Gives each input a file of its own below one folder.
class OutputFolder {
 public:
  // Creates the folder. Throws `usage` if nothing could be written there.
  OutputFolder(std::filesystem::path folder, std::string extension);

  // Keeps outputs from replacing a file that the job reads.
  void protect(const std::filesystem::path& file);

  // The file for `name`, which loses any leading "/" and "..". Throws if an earlier owner has it.
  std::filesystem::path claim(const std::string& name, const std::string& owner);

  // Writes a claimed file, whole or not at all. Another thread may be claiming.
  void write(const std::filesystem::path& file, std::string_view bytes) const;

 private:
  // Who has this name, a file where it needs a folder, or a file below it.
  const std::string* rival_for(const std::string& name) const;

  std::filesystem::path folder_;
  std::filesystem::path canonical_folder_;
  std::string extension_;
  std::map<std::string, std::string> owners_;  // by name below the folder
};

}  // namespace voxmill
