#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace voxmill {

inline constexpr std::size_t kMaxListBytes = std::size_t{8} << 20;

// Visits the lines of a UTF-8 file that are neither blank nor a comment. What `visit` throws gains the file and line.
void visit_list_file(const std::filesystem::path& file, const std::function<void(std::string_view line)>& visit);

}  // namespace voxmill
