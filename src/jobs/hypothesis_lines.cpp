#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>

#include "base/ascii.h"
#include "hub/url.h"
#include "jobs/columns.h"
#include "jobs/eval_rows.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;

struct Line {
  std::string audio_filepath;
  std::string query;  // of its address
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

bool has_key(const RowOrigin& row, const std::string& key) {
  return std::ranges::any_of(row.other_keys,
                             [&](const auto& each) { return ascii_lower_case(each.first) == ascii_lower_case(key); });
}

bool has_empty_cell(const Input& input, const std::string& key) {
  return std::ranges::any_of(input.empty_columns,
                             [&](const std::string& each) { return ascii_lower_case(each) == ascii_lower_case(key); });
}

std::string query_of(const Input& input) { return input.audio.url.empty() ? "" : unsigned_query(input.audio.url); }

// In a file with predictions "text" is the reference, even in a row that lacks one.
std::string usual_key(const std::vector<Input>& inputs) {
  const auto predicts = [](const Input& input) {
    return has_key(input.origin, "pred_text") || has_empty_cell(input, "pred_text");
  };
  return std::ranges::any_of(inputs, predicts) ? "pred_text" : "text";
}

std::vector<Line> lines_of(const std::vector<Input>& inputs, const std::string& key, std::vector<Error>& errors) {
  std::vector<Line> lines;
  for (const Input& input : inputs) {
    const RowOrigin& row = input.origin;
    try {
      if (row.other_keys.contains("results") && !row.audio_filepath) {
        throw Error(ErrorCode::bad_manifest_row, "it looks like a Deepgram reply; give the folder of the replies");
      }
      if (is_bad_row(input)) throw Error(*input.error);
      const bool is_silent = has_empty_cell(input, key) && !has_key(row, "error");
      if (!is_silent && !has_key(row, key) && !has_key(row, "text") && !has_key(row, "error")) {
        throw Error(ErrorCode::bad_manifest_row, R"(the row has no "{}"; name its text's key with --hypothesis-key)",
                    key);
      }
      lines.push_back({row.audio_filepath.value_or(""), query_of(input), input.audio.offset_seconds, is_excerpt(input),
                       is_silent ? "" : text_under(row, key)});
    } catch (const Error& error) {
      errors.push_back(naming(input, error));
    }
  }
  return lines;
}

// Scoring the reference against itself would give the other engine no errors.
void refuse_copied_references(const fs::path& file, const std::vector<Input>& inputs,
                              const std::vector<EvalRow>& rows) {
  const auto letters_of = [](const std::optional<std::string>& text) {
    std::u32string letters = fold(decode_utf8(text.value_or("")), Accents::strip);
    std::erase_if(letters, [](char32_t character) { return !is_word_character(character); });
    return letters;
  };
  const bool are_copies = std::ranges::all_of(rows, [&](const EvalRow& row) {
    return !row.hypothesis || letters_of(row.hypothesis) == letters_of(row.reference);
  });
  for (const Input& input : inputs) {
    if (!has_key(input.origin, "text")) continue;
    for (const auto& [key, value] : input.origin.other_keys) {
      const std::string name = ascii_lower_case(key);
      const bool is_ours = is_among(name, "text model id") || name.starts_with("reference_");
      const bool is_named_so = name.find("pred") != std::string::npos || name.find("hyp") != std::string::npos;
      const bool may_be_speech = holds_transcript(key, value) || value.find(' ') != std::string::npos;
      if (is_ours || value.find('"') == std::string::npos || !(is_named_so || (are_copies && may_be_speech))) continue;
      throw Error(
          ErrorCode::usage,
          R"({0}: "text" was read, but may be the reference, with the engine's output in "{1:.40}"; choose with --hypothesis-key {1:.40} or --hypothesis-key text)",
          file.native(), key);
    }
  }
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
  // voxmill's own results leave the query out, and then keep the rows' order, failures and all.
  const bool has_queries = std::ranges::any_of(lines, [](const Line* line) { return !line->query.empty(); });
  const bool keeps_failures = lines.size() == rows.size();
  std::map<std::pair<long long, std::string>, std::deque<Line*>> by_place;
  for (Line* line : lines) {
    if (line->text || keeps_failures) by_place[{milliseconds(line->offset), line->query}].push_back(line);
  }
  for (EvalRow* row : rows) {
    std::deque<Line*>& waiting =
        by_place[{milliseconds(row->input.audio.offset_seconds), has_queries ? query_of(row->input) : ""}];
    if (waiting.empty()) continue;
    row->hypothesis.swap(waiting.front()->text);
    waiting.pop_front();
  }
}

}  // namespace

JoinOutcome join_hypothesis_lines(const fs::path& file, const fs::path& manifest, const std::string& key,
                                  std::vector<EvalRow>& rows) {
  std::vector<Input> inputs;
  visit_rows(file, [&](Input input) {
    for (const char* unused : {"words", "segments"}) input.origin.other_keys.erase(unused);
    inputs.push_back(std::move(input));
    return true;
  });
  JoinOutcome outcome{.key = key.empty() ? usual_key(inputs) : key};
  std::vector<Line> lines = lines_of(inputs, outcome.key, outcome.errors);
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
  if (key.empty() && outcome.key == "text" && !lines.empty()) refuse_copied_references(file, inputs, rows);
  outcome.unmatched = std::ranges::count_if(lines, [](const Line& line) { return line.text.has_value(); });
  return outcome;
}

}  // namespace voxmill
