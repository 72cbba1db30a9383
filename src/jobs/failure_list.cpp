#include "jobs/failure_list.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "hub/file_hash.h"
#include "jobs/columns.h"
#include "jobs/paths.h"

namespace voxmill {
namespace {

using nlohmann::json;

std::string id_of(const std::string& output_name) { return json_text(json(confine(output_name).native())); }

std::string row_of(const Input& input, const Error& error) {
  RowOrigin row = row_to_repeat(input);
  // Under the name that it collided on, it would replace the other input's output.
  if (error.code() == ErrorCode::name_collision) row.other_keys.erase("id");
  return manifest_row(row, error);
}

std::string repeatable_part(const json& row, const TranscribeOptions& options) {
  json kept = json::object();
  for (const auto& [key, value] : row.get_ref<const json::object_t&>()) {
    if (key == "error" || may_repeat(key, value.dump(), options)) kept[key] = value;
  }
  return kept.dump(-1, ' ', true);
}

}  // namespace

RowOrigin row_to_repeat(const Input& input) {
  RowOrigin row = input.origin;
  if (input.audio.path) row.audio_filepath = std::filesystem::absolute(*input.audio.path);
  if (!input.written_duration.empty()) row.other_keys["duration"] = input.written_duration;
  if (row.language) row.other_keys["language"] = json(*row.language).dump();
  if (!input.output_name.empty()) row.other_keys["id"] = id_of(input.output_name);
  return row;
}

void FailureList::forget(const Input& input) {
  const std::lock_guard lock(mutex_);
  reached_.insert(short_hash(id_of(input.output_name)));
}

void FailureList::add(const Input& input, const Error& error) {
  forget(input);
  const std::lock_guard lock(mutex_);
  write(row_of(input, error));
}

void FailureList::write(const std::string& row) {
  if (write_error_) return;
  try {
    if (!file_) file_.emplace(path_);
    file_->write(row + '\n');
  } catch (const Error& error) {
    write_error_ = error;
    file_.reset();
  }
}

void FailureList::save() {
  const std::lock_guard lock(mutex_);
  std::error_code ignored;
  std::ifstream earlier;
  // It is read this late because another run may have ended meanwhile.
  if (std::filesystem::is_regular_file(path_, ignored)) earlier.open(path_);
  for (std::string line; std::getline(earlier, line);) {
    const json row = json::parse(line, nullptr, false);
    if (!row.contains("id") || !row["id"].is_string() || reached_.contains(short_hash(id_of(row["id"])))) continue;
    write(options_.rules.redaction ? repeatable_part(row, options_) : line);
  }
  if (write_error_) throw Error(*write_error_);
  if (file_) return file_->commit();
  std::filesystem::remove(path_, ignored);
}

}  // namespace voxmill
