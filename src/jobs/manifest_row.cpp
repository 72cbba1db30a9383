#include "jobs/manifest_row.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <nlohmann/json.hpp>

#include "hub/url.h"
#include "jobs/input.h"
#include "jobs/paths.h"
#include "models/languages.h"
#include "text/rules/phrase_lists.h"
#include "text/text_file.h"

namespace voxmill {
namespace {

using nlohmann::json;

[[noreturn]] void fail(std::string_view cause) { throw Error(ErrorCode::bad_manifest_row, "{}", cause); }

// Null counts as absent: tables export their empty cells so.
const json* find_value(const json& row, const char* key) {
  const auto found = row.find(key);
  return found == row.end() || found->is_null() ? nullptr : &*found;
}

[[noreturn]] void fail_value(const char* key, const json& value, std::string_view wanted) {
  constexpr std::size_t kShown = 40;
  const std::string text = value.dump(-1, ' ', true);
  fail(fmt::format(R"("{}" must be {}, not {}{}{})", key, wanted, value.is_string() ? "the string " : "",
                   text.substr(0, kShown), text.size() > kShown ? "..." : ""));
}

bool is_name(const json& value) {
  const auto* text = value.get_ptr<const std::string*>();
  return text != nullptr && !text->empty() && text->find('\0') == std::string::npos;
}

bool is_seconds(const json& value) {
  return value.is_number() && value.get<double>() >= 0 && value.get<double>() <= kMaxManifestSeconds;
}

// As in a failed row that is fed back in.
bool is_own_error(const json& value) {
  return value.size() == 2 && value.contains("code") && value.contains("message");
}

// A signature must not pass for part of a path or of a name.
void tidy_address(json& row) {
  const json* given = find_value(row, "audio_filepath");
  if (given == nullptr || !is_name(*given)) return;
  std::string address = *given;
  address.erase(address.find_last_not_of(' ') + 1).erase(0, address.find_first_not_of(' '));
  if (!is_url(address)) return;
  if (const json* id = find_value(row, "id"); id != nullptr && *id == *given) row["id"] = public_url(address);
  row["audio_filepath"] = address;
}

RowOrigin origin_of(const json& row) {
  RowOrigin origin;
  for (const auto& [key, value] : row.get_ref<const json::object_t&>()) {
    if (key == "audio_filepath") {
      if (const auto* path = value.get_ptr<const std::string*>()) {
        origin.audio_filepath = is_url(*path) ? public_url(*path) : *path;
      }
    } else if (key == "language" && (value.is_string() || value.is_null())) {
      if (is_name(value) && !leaves_language_open(value.get<std::string>())) origin.language = value.get<std::string>();
    } else if (key != "duration" && !(key == "error" && is_own_error(value))) {
      origin.other_keys.emplace(key, value.dump());
    }
  }
  return origin;
}

void apply_range(const json& row, Input& input) {
  const json* offset = find_value(row, "offset");
  const json* duration = find_value(row, "duration");
  if (duration != nullptr && is_seconds(*duration) && duration->get<double>() > 0) {
    input.stated_seconds = duration->get<double>();
  }
  if (offset == nullptr) return;
  if (!is_seconds(*offset)) {
    fail_value("offset", *offset, fmt::format("a number of seconds from 0 to {:.0f}", kMaxManifestSeconds));
  }
  if (duration != nullptr && !input.stated_seconds) {
    fail_value("duration", *duration, fmt::format("a number of seconds above 0, up to {:.0f}", kMaxManifestSeconds));
  }
  const double start = std::abs(offset->get<double>());  // -0.0 would show in the name
  input.audio.offset_seconds = start;
  input.audio.length_seconds = input.stated_seconds;
  const std::string end = input.stated_seconds ? fmt::format("{:.3f}", start + *input.stated_seconds) : "end";
  input.output_name += fmt::format(".{:.3f}-{}", start, end);
}

void apply_id(const json& row, Input& input) {
  const json* id = find_value(row, "id");
  if (id == nullptr) return;
  if (!is_name(*id) && !id->is_number()) fail_value("id", *id, "a name or a number");
  input.output_name = id->is_string() ? id->get<std::string>() : id->dump();
  // A table writes 12 as 12.0 once its column has an empty cell.
  if (id->is_number() && input.output_name.ends_with(".0")) input.output_name.resize(input.output_name.size() - 2);
}

void apply_key_terms(const json& row, Input& input) {
  const json* terms = find_value(row, "keyterms");
  if (terms == nullptr) return;
  if (!terms->is_array() || !std::all_of(terms->begin(), terms->end(), is_name)) {
    fail_value("keyterms", *terms, R"(a list of terms, such as ["Eliquis"])");
  }
  try {
    input.key_terms = key_terms_of(terms->get<std::vector<std::string>>());
  } catch (const Error& error) {
    fail(fmt::format(R"(in "keyterms", {})", error.what()));
  }
}

Input file_in(const std::filesystem::path& folder, const std::string& given) {
  Input input = file_input(find_spelling(folder, given), given);
  if (std::error_code ignored; input.error && std::filesystem::exists(given, ignored)) {
    input.error =
        Error(ErrorCode::not_found, "no such file; a path counts from the manifest's folder, not from this one");
  } else if (!input.error && input.audio.path.value_or("").native().find('\\') == std::string::npos) {
    std::ranges::replace(input.output_name, '\\', '/');
  }
  return input;
}

Input input_of(const json& row, const std::filesystem::path& folder) {
  const json* path = find_value(row, "audio_filepath");
  if (path == nullptr) fail(R"(the row has no "audio_filepath"; give the recording's path under that key)");
  if (!is_name(*path)) fail(R"("audio_filepath" must be a path or a URL, as a string)");
  const auto& given = path->get_ref<const std::string&>();
  if (!is_url(given) && given.size() >= PATH_MAX) {
    fail_value("audio_filepath", *path, fmt::format("under {} bytes long", PATH_MAX));
  }
  Input input = is_url(given) ? url_input(given) : file_in(folder, given);
  apply_range(row, input);
  apply_id(row, input);
  apply_key_terms(row, input);
  input.heading = input.output_name;
  return input;
}

}  // namespace

void check_row_size(std::string_view text) {
  if (text.size() <= TextFile::kMaxLineBytes) return;
  throw Error(ErrorCode::limit_exceeded, "the row is over {} MiB; put each on a line of its own",
              TextFile::kMaxLineBytes >> 20);
}

Input input_of_row(json row, const std::filesystem::path& folder) {
  Input input;
  try {
    tidy_address(row);
    input = input_of(row, folder);
  } catch (const Error& error) {
    input.error = error;
    // The list of failures lies in another folder.
    const json* path = find_value(row, "audio_filepath");
    if (path != nullptr && is_name(*path) && !is_url(path->get<std::string>())) {
      input.audio.path = folder / path->get<std::string>();
    }
  }
  input.origin = origin_of(row);
  if (const json* duration = find_value(row, "duration")) input.written_duration = duration->dump();
  return input;
}

}  // namespace voxmill
