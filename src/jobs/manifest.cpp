#include "jobs/manifest.h"

#include "base/ascii.h"
#include "jobs/input.h"
#include "jobs/paths.h"

namespace voxmill {
namespace {

constexpr std::string_view kJsonExtensions = ".jsonl .ndjson .json";

// A path may start with a bracket too, as "[old] call.wav" does.
bool starts_as_json(std::string_view head) {
  head = without_spaces_around(head);
  return head.find_first_of("[{") == 0 && without_spaces_around(head.substr(1)).find_first_of("{\"") == 0;
}

}  // namespace

bool is_manifest_name(const std::filesystem::path& path) {
  const std::string extension = lower_case_extension(path);
  return is_among(extension, kJsonExtensions) || is_among(extension, ".csv .tsv .tab .txt .list .lst");
}

void visit_manifest(const std::filesystem::path& manifest, const InputVisitor& visit) {
  std::optional<TextFile> file;
  std::unique_ptr<ManifestReader> reader;
  for (bool has_rows = false;; has_rows = true) {
    std::optional<ManifestRow> row;
    // What `visit` throws is not the manifest's fault, and must stay outside this block.
    try {
      if (!reader) {
        TextFile& opened = file.emplace(manifest);
        const bool is_json = starts_as_json(opened.head()) || is_among(lower_case_extension(manifest), kJsonExtensions);
        reader = (is_json ? json_reader : table_reader)(opened, manifest.parent_path());
      }
      row = reader->next();
      if (!row && !has_rows) throw Error(ErrorCode::empty_file, "the file has no rows");
    } catch (const Error& error) {
      visit(failed_input(manifest, error));
      return;
    }
    if (!row) return;
    std::string& label = row->input.label;
    label = fmt::format("{}{}{}{}", manifest.native(), row->place, label.empty() ? "" : ": ", label);
    if (!visit(std::move(row->input))) return;
  }
}

}  // namespace voxmill
