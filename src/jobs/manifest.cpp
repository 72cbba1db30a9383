#include "jobs/manifest.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <string_view>

#include "jobs/file_input.h"
#include "jobs/manifest_row.h"
#include "jobs/paths.h"

namespace voxmill {
namespace {

// Lines end in LF, CRLF or CR. Unlike getline, it keeps no more of a line than shows that it is too long.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path) : file_(std::fopen(path.c_str(), "rbe")) {
    if (!file_) throw path_error(errno);
  }

  // Returns false at the end of the file.
  bool read(std::string& line) {
    line.clear();
    int byte = next_byte();
    if (byte == '\n' && after_carriage_return_) byte = next_byte();
    if (byte == EOF) return false;
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = next_byte()) {
      if (line.size() <= kMaxManifestRowBytes) line += static_cast<char>(byte);
    }
    after_carriage_return_ = byte == '\r';
    return true;
  }

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  int next_byte() {
    const int byte = getc_unlocked(file_.get());
    if (byte == EOF && std::ferror(file_.get()) != 0) throw path_error(errno);
    return byte;
  }

  std::unique_ptr<std::FILE, Closer> file_;
  bool after_carriage_return_ = false;
};

// Any line may begin with a byte-order mark, as manifests are joined with cat.
std::string_view content_of(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

// These are said once for the file, since every row of it would fail.
void require_json_lines(std::string_view first_line) {
  if (first_line.starts_with("\xff\xfe") || first_line.starts_with("\xfe\xff") ||
      first_line.substr(0, 4).find('\0') != std::string_view::npos) {
    throw Error(ErrorCode::unreadable, "the file is UTF-16 or binary; save it as UTF-8");
  }
  if (content_of(first_line) == "[") {
    throw Error(ErrorCode::unreadable, "the file is a JSON array; write one object a line, as jq -c '.[]' does");
  }
}

Input input_of_line(std::string_view line, const std::filesystem::path& folder) {
  if (line.size() <= kMaxManifestRowBytes) return parse_manifest_row(line, folder);
  return {.error = Error(ErrorCode::limit_exceeded, "the row is over {} MiB; put each JSON object on a line of its own",
                         kMaxManifestRowBytes >> 20)};
}

}  // namespace

bool is_manifest_name(const std::filesystem::path& path) { return lower_case_extension(path) == ".jsonl"; }

void visit_manifest(const std::filesystem::path& manifest, const InputVisitor& visit) {
  std::unique_ptr<LineReader> reader;
  std::string line;
  bool has_rows = false;
  for (std::size_t number = 1;; ++number) {
    // What `visit` throws is not the manifest's fault, and must stay outside this block.
    try {
      if (!reader) reader = std::make_unique<LineReader>(manifest);
      if (!reader->read(line)) break;
      if (number == 1) require_json_lines(line);
    } catch (const Error& error) {
      visit(failed_input(manifest, error));
      return;
    }
    if (line.size() <= kMaxManifestRowBytes && content_of(line).empty()) continue;
    has_rows = true;
    Input input = input_of_line(line, manifest.parent_path());
    input.label = fmt::format("{}:{}{}{}", manifest.native(), number, input.label.empty() ? "" : ": ", input.label);
    if (!visit(std::move(input))) return;
  }
  if (!has_rows) visit(failed_input(manifest, Error(ErrorCode::empty_file, "the file has no rows")));
}

}  // namespace voxmill
