#include "server/model_list.h"

#include "server/ids.h"
#include "server/json.h"

namespace voxmill {
namespace {

nlohmann::json entry_of(const Transcriber& model) {
  const std::string name = bare_name_of(model);
  return {{"id", name},
          {"object", "model"},
          {"created", 0},
          {"owned_by", "voxmill"},
          {"name", name},
          {"canonical_name", name},
          {"architecture", "voxmill"},
          {"version", revision_of(model)},
          {"uuid", uuid_of_name(model.model_name())},
          {"languages", languages_of(model)},
          {"batch", true},
          {"streaming", false},
          {"formatted_output", true}};
}

}  // namespace

Response list_models(const ServedModels& models) {
  nlohmann::json entries = nlohmann::json::array();
  for (const auto& model : models.all()) entries.push_back(entry_of(*model));
  return {.body =
              json_text({{"object", "list"}, {"data", entries}, {"stt", entries}, {"tts", nlohmann::json::array()}})};
}

Response describe_model(const ServedModels& models, const std::string& name_or_uuid) {
  for (const auto& model : models.all()) {
    if (uuid_of_name(model->model_name()) == name_or_uuid) return {.body = json_text(entry_of(*model))};
  }
  return {.body = json_text(entry_of(models.choose(name_or_uuid, {}, false)))};
}

}  // namespace voxmill
