#include "text/rules/list_file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "base/error.h"

namespace voxmill {
namespace {

// It may be a pipe, which has no size to ask for.
std::string contents_of_list(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string bytes(kMaxListBytes + 1, '\0');
  stream.read(bytes.data(), std::ssize(bytes));
  if (!stream && !stream.eof()) throw Error(ErrorCode::usage, "{}: {}", file.native(), describe_errno(errno));
  bytes.resize(stream.gcount());
  if (bytes.size() > kMaxListBytes) {
    throw Error(ErrorCode::limit_exceeded, "{}: the list is over {} MiB", file.native(), kMaxListBytes >> 20);
  }
  if (bytes.find('\0') != std::string::npos) {
    throw Error(ErrorCode::usage, "{}: the file is UTF-16 or binary; save it as UTF-8 text", file.native());
  }
  return bytes;
}

}  // namespace

void visit_list_file(const std::filesystem::path& file, const std::function<void(std::string_view line)>& visit) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const std::string bytes = contents_of_list(file);
  std::string_view rest = bytes;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(std::min<std::size_t>(rest.starts_with("\r\n") ? 2 : 1, rest.size()));
    // On any line, as lists are joined with cat.
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    // A spreadsheet writes an empty row as its separators.
    const std::size_t first = line.find_first_not_of(" \t,;\"");
    if (first == std::string_view::npos || line.substr(first).starts_with("# ") || line.substr(first) == "#") continue;
    try {
      visit(line);
    } catch (const Error& error) {
      throw Error(error.code(), "{}:{}: {}", file.native(), number, error.what());
    }
  }
}

}  // namespace voxmill
