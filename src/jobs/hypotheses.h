#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "jobs/eval_rows.h"

namespace voxmill {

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
