#include "jobs/manifest_row.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <nlohmann/json.hpp>

#include "hub/url.h"
#include "jobs/file_input.h"
#include "jobs/paths.h"
#include "models/languages.h"
#include "text/rules/phrase_lists.h"

namespace voxmill {
namespace {

using nlohmann::json;

[[noreturn]] void fail(std::string_view cause) { throw Error(ErrorCode::bad_manifest_row, "{}", cause); }

// Refuses bad syntax and deep nesting before anything is built. The parser's own callback could do the same, but takes
// quadratic time on a long array of objects.
class SyntaxCheck final : public json::json_sax_t {
 public:
  explicit SyntaxCheck(std::string_view line) : line_(line) {}

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool key(string_t&) override { return true; }
  bool start_object(std::size_t) override { return nest(1); }
  bool end_object() override { return nest(-1); }
  bool start_array(std::size_t) override { return nest(1); }
  bool end_array() override { return nest(-1); }

  bool parse_error(std::size_t position, const std::string&, const json::exception& error) override {
    // The library's words are "[ID] where - cause; last read: TOKEN", and a token may be megabytes long.
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    const std::size_t dash = cause.find(" - ");
    cause =
        (dash != std::string_view::npos ? cause.substr(dash + 3) : cause.substr(cause.find(' ') + 1)).substr(0, 100);
    // No more than a word or a digit, since it may be part of a transcript that is to be redacted.
    std::string_view rest = line_.substr(std::min(position - 1, line_.size()), 12);
    rest = rest.substr(0, rest.find_first_of(" -0123456789", 1));
    fail(fmt::format("the row is not valid JSON at byte {}{} ({}); write one JSON object a line, in UTF-8", position,
                     rest.empty() ? "" : fmt::format(", at '{}'", rest), cause));
  }

 private:
  bool nest(int change) {
    depth_ += change;
    if (depth_ <= kMaxManifestNesting) return true;
    throw Error(ErrorCode::limit_exceeded, "the row nests more than {} levels deep", kMaxManifestNesting);
  }

  std::string_view line_;
  int depth_ = 0;
};

json parse_object(std::string_view line) {
  // The parser would take it for the end of the line.
  if (line.find('\0') != std::string_view::npos) fail("the row holds a NUL byte; save the manifest as UTF-8");
  SyntaxCheck check(line);
  json::sax_parse(line, &check);
  json row = json::parse(line);
  if (!row.is_object()) fail(fmt::format("the row is a JSON {}; write one JSON object a line", row.type_name()));
  return row;
}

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

Input input_of(const json& row, const std::filesystem::path& folder) {
  const json* path = find_value(row, "audio_filepath");
  if (path == nullptr) fail(R"(the row has no "audio_filepath"; give the recording's path under that key)");
  if (!is_name(*path)) fail(R"("audio_filepath" must be a path or a URL, as a string)");
  const auto& given = path->get_ref<const std::string&>();
  if (!is_url(given) && given.size() >= PATH_MAX) {
    fail_value("audio_filepath", *path, fmt::format("under {} bytes long", PATH_MAX));
  }
  Input input = is_url(given) ? url_input(given) : file_input(find_spelling(folder, given), given);
  apply_range(row, input);
  apply_id(row, input);
  apply_key_terms(row, input);
  input.heading = input.output_name;
  return input;
}

}  // namespace

Input parse_manifest_row(std::string_view line, const std::filesystem::path& folder) {
  Input input;
  json row = json::object();
  try {
    row = parse_object(line);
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
