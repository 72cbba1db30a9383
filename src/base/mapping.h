#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "base/file_descriptor.h"

namespace voxmill {

// Pages from the system. They take memory only once they are touched.
class Mapping {
 public:
  Mapping() = default;
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  // All throw std::bad_alloc if the system refuses.
  static Mapping of_file(int descriptor, std::size_t bytes);  // read-only
  static Mapping of_zeros(std::size_t bytes);
  static Mapping of_sparse_zeros(std::size_t bytes);  // for memory of which little may ever be touched

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  Mapping(std::size_t bytes, int protection, int flags, int descriptor, int advice);

  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

// One of a model's files, open for reading. Failures throw bad_model and begin with the file's name.
class ModelFile {
 public:
  explicit ModelFile(const std::filesystem::path& path);

  // One that the program carries. It cannot be mapped.
  ModelFile(std::string name, std::string_view bytes) : name_(std::move(name)), carried_(bytes), size_(bytes.size()) {}

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }
  void read(std::uint64_t offset, void* to, std::size_t bytes) const;
  Mapping map() const { return Mapping::of_file(file_.get(), size_); }

 private:
  std::string name_;
  FileDescriptor file_;
  std::string_view carried_;
  std::uint64_t size_ = 0;
};

}  // namespace voxmill
