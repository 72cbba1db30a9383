#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jobs/input.h"

namespace voxmill {

// A manifest's row, with the texts to compare.
struct EvalRow {
  Input input;
  std::optional<std::string> reference;
  std::optional<std::string> hypothesis;  // the other engine's
};

// Every row, bad ones too. If no row's text has anything in it, none has a reference.
// Throws if the manifest cannot be read.
std::vector<EvalRow> read_eval_rows(const std::filesystem::path& manifest);

// Like visit_manifest, but a fault of the whole file is thrown.
void visit_rows(const std::filesystem::path& manifest, const InputVisitor& visit);

// Whether the row itself is at fault, not the file that it names.
bool is_bad_row(const Input& input);

// Whether the row names only a part of its file.
bool is_excerpt(const Input& input);

// A row's text under `key` in any letter case, or none if that is absent or null. Throws bad_manifest_row.
std::optional<std::string> text_under(const RowOrigin& row, const std::string& key);

}  // namespace voxmill
