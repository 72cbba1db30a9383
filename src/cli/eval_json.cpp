#include "cli/eval_command.h"

#include <nlohmann/json.hpp>
#include "base/json_text.h"

namespace voxmill {
namespace {

using Json = nlohmann::ordered_json;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const Rate& rate) {
  return {{"wer", or_null(rate.value)},
          {"interval", rate.interval ? Json::array({rate.interval->low, rate.interval->high}) : Json()}};
}

Json json_of(const ErrorCounts& counts) {
  return {{"words", counts.words},
          {"substitutions", counts.substitutions},
          {"deletions", counts.deletions},
          {"insertions", counts.insertions}};
}

Json json_of(const Score& score) {
  Json json = json_of(score.rate);
  json["unit"] = score.rows_by_character == 0 ? "word" : score.rows_by_character == score.rows ? "character" : "mixed";
  json["rows"] = score.rows;
  json.update(json_of(score.counts));
  return json;
}

Json json_of(const PairedScore& score) {
  return {
      {"voxmill", json_of(score.ours)}, {"other", json_of(score.theirs)}, {"difference", json_of(score.difference)}};
}

Json json_of(const RowName& name) {
  Json json = {{"audio_filepath", or_null(name.audio_filepath)}};
  if (name.offset) json["offset"] = *name.offset;
  return json;
}

Json json_of(const AlignedRow& row) {
  Json json = json_of(row.name);
  json["wer"] = or_null(estimate_rate({{row.counts.errors(), row.counts.words}}).value);
  json.update(json_of(row.counts));
  Json& pairs = json["alignment"] = Json::array();
  for (const auto& [said, heard] : row.pairs()) {
    pairs.push_back(Json::array({said.empty() ? Json() : Json(said), heard.empty() ? Json() : Json(heard)}));
  }
  return json;
}

Json json_of(const Leak& leak) {
  Json json = json_of(leak.row);
  json.update({{"secret", leak.secret}, {"kind", leak.kind}});
  return json;
}

Json json_of(const RedactionErrors& errors) {
  Json json{{"secrets", Json::object()}, {"keep", Json::object()}};
  for (const auto& [kind, tally] : errors.secrets)
    json["secrets"][kind] = {{"spoken", tally.spoken}, {"leaked", tally.wrong}};
  for (const auto& [kind, tally] : errors.kept)
    json["keep"][kind] = {{"spoken", tally.spoken}, {"masked", tally.wrong}};
  json["other_words"] = {{"spoken", errors.other_words.spoken}, {"masked", errors.other_words.wrong}};
  return json;
}

template <typename Item>
Json json_of(const std::vector<Item>& items) {
  Json json = Json::array();
  for (const Item& item : items) json.push_back(json_of(item));
  return json;
}

template <typename Figure>
Json json_of(const ByLanguage<Figure>& figures) {
  Json json = json_of(figures.overall);
  Json& languages = json["languages"] = Json::object();
  for (const auto& [language, figure] : figures.languages) languages[language] = json_of(figure);
  return json;
}

Json json_of(const Scores& scores) {
  Json json = json_of<Score>(scores);
  json["worst"] = json_of(scores.worst);
  return json;
}

Json json_of(const Comparison& comparison) {
  Json json = json_of(comparison.scores);
  json["missing"] = json_of(comparison.missing);
  json["unmatched"] = comparison.unmatched;
  json["disagreement"] = json_of(comparison.disagreement);
  return json;
}

}  // namespace

std::string eval_json(const EvalReport& report) {
  Json json = {{"model", or_null(report.model)}};
  json.update(json_of(report.accuracy));
  json["failed"] = json_of(report.failed);
  json["unscored"] = report.unscored;
  if (const SpeakerErrors& speakers = report.speakers; speakers.rows > 0) {
    json["speakers"] = {{"error_rate", or_null(estimate_rate({{speakers.wrong, speakers.words}}).value)},
                        {"words", speakers.words},
                        {"wrong", speakers.wrong},
                        {"rows", speakers.rows},
                        {"rows_with_right_count", speakers.rows_with_right_count}};
  }
  if (report.redaction) {
    json["redaction"] = json_of(*report.redaction);
    json["redaction"]["leaks"] = json_of(report.leaks);
  }
  if (report.comparison) json["comparison"] = json_of(*report.comparison);
  // In ASCII, nothing in a text can steer a terminal.
  return json_text(json, Escapes::all_but_ascii) + '\n';
}

}  // namespace voxmill
