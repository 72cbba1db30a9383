#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jobs/input.h"
#include "text/scoring/leaks.h"
#include "text/scoring/speaker_errors.h"

namespace voxmill {

// A manifest's row, with the texts to compare.
struct EvalRow {
  Input input;
  std::optional<std::string> reference;
  std::optional<std::string> hypothesis;  // the other engine's
  std::vector<Turn> turns;
  std::optional<std::vector<Listed>> listed;  // its secrets, and then what must be kept
};

// Every row, bad ones too. If no row's text has anything in it, none has a reference.
// Throws if the manifest cannot be read.
std::vector<EvalRow> read_eval_rows(const std::filesystem::path& manifest, const TranscribeOptions& options = {});

// Like visit_manifest, but a fault of the whole file is thrown.
void visit_rows(const std::filesystem::path& manifest, const InputVisitor& visit);

// Whether the row itself is at fault, not the file that it names.
bool is_bad_row(const Input& input);

// Whether the row names only a part of its file.
bool is_excerpt(const Input& input);

// A row's text under `key` in any letter case, or none if that is absent or null. Throws bad_manifest_row.
std::optional<std::string> text_under(const RowOrigin& row, const std::string& key);

struct JoinOutcome {
  std::vector<Error> errors;  // lines or replies that could not be read
  std::size_t unmatched = 0;  // texts that belong to no row
  std::string key;            // that the lines' texts were under
};

// Both give the rows the texts that another engine wrote for them, and throw if there is nothing to read.
// An empty `key` is "pred_text" if any line has that, and otherwise "text".
JoinOutcome join_hypothesis_lines(const std::filesystem::path& file, const std::filesystem::path& manifest,
                                  const std::string& key, std::vector<EvalRow>& rows);
JoinOutcome join_deepgram_replies(const std::filesystem::path& folder, std::vector<EvalRow>& rows);

}  // namespace voxmill
