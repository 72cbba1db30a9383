#pragma once

#include "server/service.h"

namespace voxmill {

enum class AudioTask { transcribe, translate };

// POST /v1/audio/transcriptions and /translations. Throws HttpError or Error.
Response answer_audio(const Service& service, AudioTask task, const Request& request, Record& record);

}  // namespace voxmill
