#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "base/file_descriptor.h"

namespace voxmill {

// The Hub names a file kept in Git by its blob's SHA-1, and a large file by its SHA-256.
enum class HashKind { git_blob, sha256 };

// In lower-case hexadecimal. `on_progress` gets the count of bytes done.
std::string hash_file(const std::filesystem::path& path, HashKind kind,
                      const std::function<void(std::uint64_t)>& on_progress);

// Of a whole file that is open, wherever its descriptor stands.
std::string sha256_of(const FileDescriptor& file, std::string_view name);

// The first 8 bytes of the text's SHA-256, as a big-endian number.
std::uint64_t short_hash(std::string_view text);

}  // namespace voxmill
