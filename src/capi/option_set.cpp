#include "capi/option_set.h"

#include <algorithm>
#include <climits>

#include "jobs/formats.h"
#include "text/rules/phrase_lists.h"

namespace voxmill::capi {
namespace {

template <typename Entry>
void add_to_list(std::vector<Entry>& list, Entry entry) {
  if (list.size() == kMaxListEntries) throw Error(ErrorCode::limit_exceeded, "a list holds {} entries", list.size());
  list.push_back(std::move(entry));
}

}  // namespace

void OptionSet::set(const std::string& name, const std::string& value) {
  const std::lock_guard lock(mutex_);
  try {
    if (set_for_engine(name, value)) {
      engine_option_ = name;
      return;
    }
    if (set_for_task(name, value)) {
      task_option_ = name;
      return completed_.reset();
    }
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with("must")) throw;
    throw Error(error.code(), "{} {}", name, error.what());
  }
  throw Error(ErrorCode::usage, "there is no option '{:.40}'", name);
}

void OptionSet::add_replacement(std::string phrase, std::string replacement) {
  const std::lock_guard lock(mutex_);
  add_to_list(replacements_, {std::move(phrase), std::move(replacement)});
  task_option_ = "a replacement";
  completed_.reset();
}

bool OptionSet::set_for_engine(std::string_view name, const std::string& value) {
  if (name == "device") {
    engine_.model.device = value;
  } else if (name == "precision") {
    engine_.model.precision = value;
  } else if (name == "speaker_model") {
    engine_.model.speaker_model = value;
  } else if (name == "name_model") {
    engine_.model.name_model = value;
  } else if (name == "replicas") {
    engine_.engine.replicas = count_in(value, EngineOptions::kMaxReplicas);
  } else if (name == "threads") {
    engine_.engine.threads = count_in(value, EngineOptions::kMaxThreads);
  } else if (name == "batch_size") {
    engine_.engine.batch_size = count_in(value, EngineOptions::kMaxBatchSize);
  } else {
    return false;
  }
  return true;
}

bool OptionSet::set_for_task(std::string_view name, const std::string& value) {
  const auto option = std::ranges::find(option_table(), name, &Option::name);
  if (option != option_table().end() && option->set) {
    option->set(task_, value);
  } else if (name == "keyterm") {
    add_to_list(key_terms_, value);
  } else if (name == "channel_name") {
    check_channel_name(value);
    add_to_list(task_.channel_names, value);
  } else if (name == "encoding") {
    raw_.encoding = value;
  } else if (name == "sample_rate") {
    raw_.sample_rate = count_in(value, INT_MAX);
  } else if (name == "channels") {
    raw_.channels = count_in(value, kMaxChannels);
  } else {
    return false;
  }
  return true;
}

EngineSettings OptionSet::for_engine() {
  const std::lock_guard lock(mutex_);
  if (!task_option_.empty()) throw Error(ErrorCode::usage, "{} is for a recording, not an engine", task_option_);
  return engine_;
}

TranscribeOptions OptionSet::for_task() {
  const std::lock_guard lock(mutex_);
  if (!engine_option_.empty()) throw Error(ErrorCode::usage, "{} is for an engine, not a recording", engine_option_);
  if (completed_) return *completed_;
  TranscribeOptions settings = task_;
  settings.audio.keeps_channels_apart |= !settings.channel_names.empty();
  if (!raw_.encoding.empty()) {
    settings.audio.raw = completed(raw_);
  } else if (raw_.sample_rate != 0 || raw_.channels != 0) {
    throw Error(ErrorCode::usage, "sample_rate and channels describe audio with no header, so they need an encoding");
  }
  if (auto terms = key_terms_of(key_terms_)) settings.recognition.key_terms.push_back(std::move(terms));
  if (auto pairs = replacements_of(replacements_)) settings.rules.replacements.push_back(std::move(pairs));
  return completed_.emplace(std::move(settings));
}

}  // namespace voxmill::capi
