#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace voxmill {

inline constexpr std::size_t kMaxListBytes = std::size_t{8} << 20;

struct ListLine {
  std::size_t number = 0;
  std::string text;
};

// The lines of a list, but for blank ones, comments, rulers and headings that are marked as such: "[Name]" and "Name:".
class ListFile {
 public:
  explicit ListFile(std::filesystem::path path);

  std::vector<ListLine> lines;

  // What `take` throws gains the file and line.
  void visit(const std::function<void(std::string_view line)>& take) const;

 private:
  std::filesystem::path path_;
};

// Whether it has words, and only those of `vocabulary` or their plurals, in any case. "API_KEYS" has two words.
bool is_made_of(std::string_view text, std::string_view vocabulary);

}  // namespace voxmill
