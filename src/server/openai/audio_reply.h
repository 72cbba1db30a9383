#pragma once

#include "server/http/message.h"
#include "transcript/transcript.h"

namespace voxmill {

struct AudioReplyForm {
  std::string format;  // as OpenAI names it
  bool is_translation = false;
  bool is_streamed = false;
  bool wants_words = false;
  bool wants_logprobs = false;
};

Response audio_reply(const Transcript& transcript, const AudioReplyForm& form);

}  // namespace voxmill
