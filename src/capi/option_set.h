#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "transcriber/transcriber.h"

namespace voxmill::capi {

struct EngineSettings {
  ModelOptions model;
  EngineOptions engine;
};

// Options as a caller names them. Any thread may call it, and a wrong name or value throws Error.
class OptionSet {
 public:
  void set(const std::string& name, const std::string& value);
  void add_replacement(std::string phrase, std::string replacement);

  // Each refuses the other's options, which would go unheeded.
  EngineSettings for_engine();
  TranscribeOptions for_task();

 private:
  bool set_for_engine(std::string_view name, const std::string& value);
  bool set_for_task(std::string_view name, const std::string& value);

  std::mutex mutex_;
  std::string engine_option_;  // the last of each kind that was set
  std::string task_option_;
  EngineSettings engine_;
  TranscribeOptions task_;
  RawFormat raw_;
  std::vector<std::string> key_terms_;
  std::vector<std::pair<std::string, std::string>> replacements_;
  std::optional<TranscribeOptions> completed_;  // a long list is slow to index, and tasks share it
};

}  // namespace voxmill::capi
