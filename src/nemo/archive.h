#pragma once

// Archives, through libarchive. No name in one ever becomes a path. Failures throw bad_model.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace voxmill::nemo {

// Gets each block of a member, and the member's size.
using MemberSink = std::function<void(std::string_view block, std::uint64_t size)>;

// The file of that name at the top of a tar archive, which may be compressed with gzip.
void read_member(const std::filesystem::path& archive, std::string_view name, std::uint64_t most_bytes,
                 const MemberSink& sink);
std::string read_member(const std::filesystem::path& archive, std::string_view name, std::uint64_t most_bytes);

// Reads a ZIP archive against its checksums. A tar archive has none for its content.
void check_zip(const std::filesystem::path& archive);

}  // namespace voxmill::nemo
