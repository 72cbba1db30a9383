#include "capi/option_set.h"

#include <charconv>
#include <climits>

#include "base/ascii.h"
#include "jobs/formats.h"
#include "text/rules/phrase_lists.h"

namespace voxmill::capi {
namespace {

int count_in(std::string_view name, std::string_view value, int most) {
  int count = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
  if (error == std::errc() && end == value.data() + value.size() && count >= 1 && count <= most) return count;
  throw Error(ErrorCode::usage, "{} must be a whole number from 1 to {}, not '{:.40}'", name, most, value);
}

bool flag_in(std::string_view name, std::string_view value) {
  const std::string word = ascii_lower_case(value);
  if (word == "true" || word == "false") return word == "true";
  throw Error(ErrorCode::usage, "{} must be true or false, not '{:.40}'", name, value);
}

bool redacts_numbers(std::string_view value) {
  if (ascii_lower_case(value) == "numbers") return true;
  throw Error(ErrorCode::usage, "voxmill cannot redact '{:.40}'; it knows only 'numbers'", value);
}

template <typename Entry>
void add_to_list(std::vector<Entry>& list, Entry entry) {
  if (list.size() == kMaxListEntries) throw Error(ErrorCode::limit_exceeded, "a list holds {} entries", list.size());
  list.push_back(std::move(entry));
}

}  // namespace

void OptionSet::set(const std::string& name, const std::string& value) {
  const std::lock_guard lock(mutex_);
  if (set_for_engine(name, value)) {
    engine_option_ = name;
  } else if (set_for_task(name, value)) {
    task_option_ = name;
    completed_.reset();
  } else {
    throw Error(ErrorCode::usage, "there is no option '{:.40}'", name);
  }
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
  } else if (name == "replicas") {
    engine_.engine.replicas = count_in(name, value, EngineOptions::kMaxReplicas);
  } else if (name == "threads") {
    engine_.engine.threads = count_in(name, value, EngineOptions::kMaxThreads);
  } else if (name == "batch_size") {
    engine_.engine.batch_size = count_in(name, value, EngineOptions::kMaxBatchSize);
  } else {
    return false;
  }
  return true;
}

bool OptionSet::set_for_task(std::string_view name, const std::string& value) {
  Wishes& wishes = task_.wishes;
  if (name == "language") {
    wishes.recognition.language = value;
  } else if (name == "translate") {
    wishes.recognition.translate = flag_in(name, value);
  } else if (name == "prompt") {
    wishes.recognition.prompt = value;
  } else if (name == "beam_size") {
    wishes.recognition.beam_size = count_in(name, value, RecognitionOptions::kMaxBeamSize);
  } else if (name == "keyterm") {
    add_to_list(key_terms_, value);
  } else if (name == "numerals") {
    wishes.rules.numerals = flag_in(name, value);
  } else if (name == "dictation") {
    wishes.rules.dictation = flag_in(name, value);
  } else if (name == "redact") {
    wishes.rules.redacts_numbers = redacts_numbers(value);
  } else if (name == "multichannel") {
    wishes.audio.keeps_channels_apart = flag_in(name, value);
  } else if (name == "track") {
    wishes.audio.track = count_in(name, value, kMaxTracks);
  } else if (name == "channel_name") {
    check_channel_name(value);
    add_to_list(task_.channel_names, value);
  } else if (name == "encoding") {
    raw_.encoding = value;
  } else if (name == "sample_rate") {
    raw_.sample_rate = count_in(name, value, INT_MAX);
  } else if (name == "channels") {
    raw_.channels = count_in(name, value, kMaxChannels);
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

TaskSettings OptionSet::for_task() {
  const std::lock_guard lock(mutex_);
  if (!engine_option_.empty()) throw Error(ErrorCode::usage, "{} is for an engine, not a recording", engine_option_);
  if (completed_) return *completed_;
  TaskSettings settings = task_;
  Wishes& wishes = settings.wishes;
  wishes.audio.keeps_channels_apart |= !settings.channel_names.empty();
  if (!raw_.encoding.empty()) {
    wishes.audio.raw = completed(raw_);
  } else if (raw_.sample_rate != 0 || raw_.channels != 0) {
    throw Error(ErrorCode::usage, "sample_rate and channels describe audio with no header, so they need an encoding");
  }
  if (auto terms = key_terms_of(key_terms_)) wishes.recognition.key_terms.push_back(std::move(terms));
  if (auto pairs = replacements_of(replacements_)) wishes.rules.replacements.push_back(std::move(pairs));
  return completed_.emplace(std::move(settings));
}

}  // namespace voxmill::capi
