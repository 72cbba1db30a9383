#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "base/file_descriptor.h"
#include "base/mapping.h"

namespace voxmill {

// One of a model's files, open for reading. Failures throw bad_model and begin with the file's name.
class ModelFile {
 public:
  explicit ModelFile(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }
  void read(std::uint64_t offset, void* to, std::size_t bytes) const;
  Mapping map() const { return Mapping::of_file(file_.get(), size_); }

 private:
  std::string name_;
  FileDescriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace voxmill
