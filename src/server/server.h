#pragma once

#include "server/http/http_server.h"
#include "server/router.h"

namespace voxmill {

struct ServerOptions {
  std::vector<std::string> models;  // none for the default
  ModelOptions target;              // their device and precision, and the side models
  EngineOptions engine;
  HttpOptions http;
  RouterOptions router;
  JobOptions jobs;
  AddressRules addresses;
  std::vector<std::string> api_keys;
  std::string api_key_file;
  bool allows_no_key = false;
  std::string state_folder;  // empty for the user's
  int most_upload_mebibytes = 2048;
  int most_audio_minutes = 1500;
};

// Serves until SIGTERM or SIGINT. `say` gets lines for the operator. Throws Error if it cannot start.
void run_server(const ServerOptions& options, const StepObserver& observer,
                const std::function<void(std::string_view)>& say);

}  // namespace voxmill
