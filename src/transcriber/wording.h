#pragma once

#include <string>
#include <string_view>

#include "transcript/transcript.h"

namespace voxmill {

// Who reads a message, other than a user of the command.
enum class Reader { library, deepgram, openai, page };

// The engine's messages name the command's flags. This names what the reader has in their place, and drops each cure,
// which is a clause after "; ", that is out of the reader's reach. The message must not yet name its input.
std::string worded_for(Reader reader, std::string_view message);

void word_warnings_for(Reader reader, Transcript& transcript);

}  // namespace voxmill
