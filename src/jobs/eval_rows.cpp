#include "jobs/eval_rows.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/ascii.h"
#include "jobs/manifest.h"

namespace voxmill {
namespace {

// From "turns", or else "segments". Segments without speakers are for something else.
std::vector<Turn> turns_in(const RowOrigin& row) {
  const bool has_turns = row.other_keys.contains("turns");
  const auto found = row.other_keys.find(has_turns ? "turns" : "segments");
  if (found == row.other_keys.end()) return {};
  const nlohmann::json list = nlohmann::json::parse(found->second);
  const auto is_turn = [](const nlohmann::json& item) {
    return item.contains("speaker") && (item["speaker"].is_string() || item["speaker"].is_number()) &&
           item.contains("text") && item["text"].is_string();
  };
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), is_turn)) {
    if (!has_turns || list.is_null()) return {};
    throw Error(ErrorCode::bad_manifest_row, R"("turns" must be a JSON list of objects with a "speaker" and a "text")");
  }
  std::vector<Turn> turns;
  for (const nlohmann::json& item : list) turns.push_back({item["speaker"].dump(), item["text"]});
  return turns;
}

// A cell of a table has semicolons between them.
void add_listed(const nlohmann::json& value, bool is_secret, std::vector<Listed>& listed) {
  if (value.is_string() || value.is_number()) {
    std::istringstream cell(value.is_string() ? value.get<std::string>() : value.dump());
    for (std::string text; std::getline(cell, text, ';');) {
      if (!without_spaces_around(text).empty()) listed.push_back({"any", text, is_secret});
    }
  } else if (value.contains("text") && value["text"].is_string() &&
             (!value.contains("kind") || value["kind"].is_string())) {
    listed.push_back({value.value("kind", "any"), value["text"], is_secret});
  } else if (!value.is_null()) {
    throw Error(ErrorCode::bad_manifest_row, R"("{}" must list texts, or objects with a "kind" and a "text")",
                is_secret ? "secrets" : "keep");
  }
}

std::optional<std::vector<Listed>> listed_in(const RowOrigin& row) {
  std::optional<std::vector<Listed>> listed;
  for (const char* wanted : {"secrets", "keep"}) {
    for (const auto& [key, text] : row.other_keys) {
      if (ascii_lower_case(key) != wanted) continue;
      if (!listed) listed.emplace();
      const nlohmann::json value = nlohmann::json::parse(text);
      for (const nlohmann::json& item : value.is_array() ? value : nlohmann::json::array({value}))
        add_listed(item, wanted[0] == 's', *listed);
    }
  }
  return listed;
}

}  // namespace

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

std::vector<EvalRow> read_eval_rows(const std::filesystem::path& manifest, const TranscribeOptions& options) {
  std::vector<EvalRow> rows;
  visit_rows(manifest, [&](Input input) {
    EvalRow& row = rows.emplace_back(EvalRow{std::move(input)});
    try {
      row.reference = text_under(row.input.origin, "text");
      if (options.wants_speakers()) row.turns = turns_in(row.input.origin);
      if (options.rules.redaction) row.listed = listed_in(row.input.origin);
      if (!row.reference && !row.turns.empty()) {
        std::string& joined = row.reference.emplace();
        for (const Turn& turn : row.turns) joined += turn.text + ' ';
      }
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
