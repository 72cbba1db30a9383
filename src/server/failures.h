#pragma once

#include "server/http/message.h"
#include "transcriber/wording.h"

namespace voxmill {

// The exception being handled, as a refusal. Call it inside a catch block.
HttpError current_http_error(Reader reader = Reader::deepgram);

Response deepgram_error(const HttpError& error, const std::string& request_id);
Response openai_error(const HttpError& error);

}  // namespace voxmill
