#include "jobs/eval_rows.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/ascii.h"
#include "jobs/manifest.h"

namespace voxmill {

void visit_rows(const std::filesystem::path& manifest, const InputVisitor& visit) {
  visit_manifest(manifest, [&](Input input) {
    // A row's label also has its line.
    if (input.error && input.label == manifest.native()) throw naming(input, *input.error);
    return visit(std::move(input));
  });
}

bool is_bad_row(const Input& input) {
  return input.error && input.error->code() != ErrorCode::not_found && input.error->code() != ErrorCode::unreadable;
}

bool is_excerpt(const Input& input) { return input.audio.offset_seconds > 0 || input.audio.length_seconds; }

std::optional<std::string> text_under(const RowOrigin& row, const std::string& key) {
  auto found = row.other_keys.find(key);
  if (found == row.other_keys.end()) {
    found = std::ranges::find_if(row.other_keys, [wanted = ascii_lower_case(key)](const auto& each) {
      return ascii_lower_case(each.first) == wanted;
    });
  }
  if (found == row.other_keys.end()) return std::nullopt;
  const nlohmann::json value = nlohmann::json::parse(found->second);
  if (value.is_null()) return std::nullopt;
  if (value.is_string()) return value.get<std::string>();
  // A table exports the text "42" as a number.
  if (value.is_number()) return found->second;
  throw Error(ErrorCode::bad_manifest_row, R"("{}" must be a string, not a JSON {})", key, value.type_name());
}

std::vector<EvalRow> read_eval_rows(const std::filesystem::path& manifest) {
  std::vector<EvalRow> rows;
  visit_rows(manifest, [&](Input input) {
    EvalRow& row = rows.emplace_back(EvalRow{std::move(input)});
    try {
      row.reference = text_under(row.input.origin, "text");
    } catch (const Error& error) {
      row.input.error = error;
    }
    row.input.origin.other_keys.clear();
    return true;
  });
  const auto has_text = [](const EvalRow& row) {
    return row.reference && row.reference->find_first_not_of(" \t\r\n") != std::string::npos;
  };
  if (std::ranges::none_of(rows, has_text)) {
    for (EvalRow& row : rows) row.reference.reset();
  }
  return rows;
}

}  // namespace voxmill
