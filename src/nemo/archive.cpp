#include "nemo/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <vector>

#include "base/error.h"

namespace voxmill::nemo {
namespace {

constexpr std::size_t kBlockBytes = 1 << 20;

class ArchiveReader {
 public:
  ArchiveReader(const std::filesystem::path& path, std::initializer_list<int (*)(archive*)> formats) {
    if (!handle_) throw std::bad_alloc();
    for (const auto support : formats) support(handle_.get());
    require(archive_read_open_filename(handle_.get(), path.c_str(), kBlockBytes) == ARCHIVE_OK);
  }

  // Null at the end. A name that the locale cannot spell is only a warning.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    require(status >= ARCHIVE_WARN);
    return status == ARCHIVE_EOF ? nullptr : entry;
  }

  // Empty at the end of the member.
  std::string_view read() {
    const la_ssize_t count = archive_read_data(handle_.get(), block_.data(), block_.size());
    require(count >= 0);
    return {block_.data(), static_cast<std::size_t>(count)};
  }

 private:
  void require(bool is_sound) const {
    if (is_sound) return;
    const char* cause = archive_error_string(handle_.get());
    throw Error(ErrorCode::bad_model, "it is damaged, or is no .nemo archive: {:.200}; download or copy it again",
                cause != nullptr ? cause : "it is cut short");
  }

  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
  std::vector<char> block_ = std::vector<char>(kBlockBytes);
};

bool is_file_named(archive_entry* entry, std::string_view name) {
  const char* own = archive_entry_pathname(entry);
  return own != nullptr && archive_entry_filetype(entry) == AE_IFREG &&
         std::filesystem::path(own).lexically_normal() == name;
}

}  // namespace

void read_member(const std::filesystem::path& archive, std::string_view name, std::uint64_t most_bytes,
                 const MemberSink& sink) {
  // Passing over a compressed member takes time too.
  constexpr int kMostMembers = 1000;
  constexpr std::uint64_t kMostPassedBytes = std::uint64_t{32} << 30;
  ArchiveReader reader(archive, {archive_read_support_format_tar, archive_read_support_filter_gzip});
  std::uint64_t passed = 0;
  for (int count = 0; archive_entry* entry = reader.next(); ++count) {
    const auto size = static_cast<std::uint64_t>(archive_entry_size(entry));
    if (!is_file_named(entry, name)) {
      passed += std::min(size, kMostPassedBytes);
      if (count < kMostMembers && passed < kMostPassedBytes) continue;
      throw Error(ErrorCode::bad_model, "it has over {} files or {} GiB", kMostMembers, kMostPassedBytes >> 30);
    }
    if (size > most_bytes) throw Error(ErrorCode::bad_model, "its {:.100} is over {} MiB", name, most_bytes >> 20);
    for (std::string_view block = reader.read(); !block.empty(); block = reader.read()) sink(block, size);
    return;
  }
  throw Error(ErrorCode::bad_model, "it has no {:.100}", name);
}

std::string read_member(const std::filesystem::path& archive, std::string_view name, std::uint64_t most_bytes) {
  std::string bytes;
  read_member(archive, name, most_bytes, [&](std::string_view block, std::uint64_t) { bytes += block; });
  return bytes;
}

void check_zip(const std::filesystem::path& archive) {
  ArchiveReader reader(archive, {archive_read_support_format_zip_seekable});
  while (reader.next() != nullptr) {
    while (!reader.read().empty()) {
    }
  }
}

}  // namespace voxmill::nemo
