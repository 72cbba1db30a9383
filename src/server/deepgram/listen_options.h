#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "server/served_models.h"

namespace voxmill {

struct ListenWarning {
  std::string parameter;
  std::string type;
  std::string message;
};

// The query of /v1/listen.
struct ListenOptions {
  Transcriber* model = nullptr;
  TranscribeOptions transcription;
  bool punctuates = false;
  bool wants_paragraphs = false;
  bool wants_utterances = false;
  bool detects_language = false;
  double utterance_pause_seconds = 0.8;
  std::vector<std::string> tags;
  std::map<std::string, std::string> extra;
  std::string callback;
  std::string callback_method;
  std::vector<ListenWarning> warnings;
};

// Throws HttpError or Error.
ListenOptions parse_listen_options(std::string_view query, const ServedModels& models);

}  // namespace voxmill
