#pragma once

#include "server/http/message.h"
#include "server/served_models.h"

namespace voxmill {

// Deepgram and OpenAI share these routes, so a reply has the fields of both.
Response list_models(const ServedModels& models);
Response describe_model(const ServedModels& models, const std::string& name_or_uuid);

}  // namespace voxmill
