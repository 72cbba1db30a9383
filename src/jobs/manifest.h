#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "jobs/input.h"
#include "text/text_file.h"

namespace voxmill {

bool is_manifest_name(const std::filesystem::path& path);

// Visits the rows of JSON lines, a JSON array, a table or a list of paths. A bad row is an input with an error.
void visit_manifest(const std::filesystem::path& manifest, const InputVisitor& visit);

struct ManifestRow {
  std::string place;  // such as ":12" for a line
  Input input;
};

// One form of manifest. What it throws is a fault of the whole file.
class ManifestReader {
 public:
  virtual ~ManifestReader() = default;
  virtual std::optional<ManifestRow> next() = 0;
};

// Paths count from `folder`. The file must outlive the reader.
std::unique_ptr<ManifestReader> json_reader(TextFile& file, const std::filesystem::path& folder);
std::unique_ptr<ManifestReader> table_reader(TextFile& file, const std::filesystem::path& folder);

}  // namespace voxmill
