#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>

#include "jobs/hypotheses.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;

struct Line {
  std::string audio_filepath;
  double offset = 0;
  bool is_excerpt = false;
  std::optional<std::string> text;  // none where the engine failed
};

// The rows and lines that name one file.
struct Recording {
  std::vector<EvalRow*> rows;
  std::vector<Line*> lines;
};

long long milliseconds(double seconds) { return std::llround(seconds * 1000); }

std::vector<Line> read_lines(const fs::path& file, std::vector<Error>& errors) {
  std::vector<Line> lines;
  std::vector<std::optional<std::string>> predictions;
  bool has_predictions = false;
  visit_rows(file, [&](const Input& input) {
    const RowOrigin& row = input.origin;
    try {
      if (row.other_keys.contains("results") && !row.audio_filepath) {
        throw Error(ErrorCode::bad_manifest_row, "it looks like a Deepgram reply; give the folder of the replies");
      }
      if (is_bad_row(input)) throw Error(*input.error);
      if (std::ranges::none_of(std::array{"pred_text", "text", "error"},
                               [&](const char* key) { return row.other_keys.contains(key); })) {
        throw Error(ErrorCode::bad_manifest_row, R"(the row has no "pred_text" or "text"; give its text under either)");
      }
      Line line{*row.audio_filepath, input.audio.offset_seconds, is_excerpt(input), text_under(row, "text")};
      predictions.push_back(text_under(row, "pred_text"));
      lines.push_back(std::move(line));
      has_predictions |= row.other_keys.contains("pred_text");
    } catch (const Error& error) {
      errors.push_back(naming(input, error));
    }
    return true;
  });
  // In such a file "text" is the reference, even in a row that lacks a prediction.
  for (std::size_t at = 0; has_predictions && at < lines.size(); ++at) lines[at].text = std::move(predictions[at]);
  return lines;
}

std::string identity(const fs::path& folder, const std::string& path) {
  return compose((folder / path).lexically_normal().native());
}

// Takes the text of each line that has a row.
void join(const Recording& recording) {
  const auto& [rows, lines] = recording;
  if (std::ranges::none_of(lines, &Line::is_excerpt) &&
      std::ranges::any_of(rows, [](const EvalRow* row) { return is_excerpt(row->input); })) {
    // Order is all that there is to go by, and one missing line would shift the rest.
    if (lines.size() != rows.size()) return;
    for (std::size_t at = 0; at < rows.size(); ++at) rows[at]->hypothesis.swap(lines[at]->text);
    return;
  }
  std::map<long long, std::deque<Line*>> by_offset;
  for (Line* line : lines) {
    if (line->text) by_offset[milliseconds(line->offset)].push_back(line);
  }
  for (EvalRow* row : rows) {
    std::deque<Line*>& waiting = by_offset[milliseconds(row->input.audio.offset_seconds)];
    if (waiting.empty()) continue;
    row->hypothesis.swap(waiting.front()->text);
    waiting.pop_front();
  }
}

}  // namespace

JoinOutcome join_hypothesis_lines(const fs::path& file, const fs::path& manifest, std::vector<EvalRow>& rows) {
  JoinOutcome outcome;
  std::vector<Line> lines = read_lines(file, outcome.errors);
  const std::array folders = {fs::absolute(manifest).parent_path(), fs::absolute(file).parent_path(),
                              fs::current_path()};
  std::map<std::string, Recording> recordings;
  for (EvalRow& row : rows) {
    const std::optional<std::string>& path = row.input.origin.audio_filepath;
    if (path) recordings[identity(folders[0], *path)].rows.push_back(&row);
  }
  for (Line& line : lines) {
    for (const fs::path& folder : folders) {
      const auto found = recordings.find(identity(folder, line.audio_filepath));
      if (found == recordings.end()) continue;
      found->second.lines.push_back(&line);
      break;
    }
  }
  for (const auto& [path, recording] : recordings) join(recording);
  outcome.unmatched = std::ranges::count_if(lines, [](const Line& line) { return line.text.has_value(); });
  return outcome;
}

}  // namespace voxmill
