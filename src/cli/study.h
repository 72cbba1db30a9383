#pragma once

// What `profile`, `tune` and `compile --fit` share: they run a model on some inputs, and write a report.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/atomic_file.h"
#include "cli/console.h"
#include "jobs/input.h"
#include "lab/trial.h"
#include "transcriber/model_source.h"
#include "transcriber/options.h"

namespace voxmill {

struct Study {
  std::vector<std::string> inputs;
  TranscribeOptions options;
  ModelOptions model;
  std::string format = "txt";
  std::string html;  // empty for none
  bool wants_json = false;
  bool is_text = false;  // the inputs are, for a token classifier

  // Throws `usage` if an input can be read only once.
  void refuse_pipes(const char* command) const;
};

// Opened before the work, so that a bad path costs no wait.
class ReportFile {
 public:
  ReportFile(const std::string& path, const std::vector<std::string>& in_use);

  template <typename Make>
  void write(const Make& make) {
    if (!file_) return;
    file_->write(make());
    file_->commit();
  }

 private:
  std::optional<AtomicFile> file_;
};

// The model and the inputs of a study, and those inputs' failures, each told once.
class Subject {
 public:
  Subject(const Study& study, Console& console);

  bool is_empty() const { return listed_.empty() && !study_.is_text; }
  bool has_all_failed() const { return failures_.size() >= listed_.size() + unlisted_; }
  int exit_status() const { return failures_.empty() ? 0 : 1; }
  std::vector<std::string> failures() const { return {failures_.begin(), failures_.end()}; }
  const std::vector<Input>& listed() const { return listed_; }

  void fail(const std::string& sentence);
  std::vector<std::string> files_and(const std::string& another) const;
  LoadedModel load(Replication wanted = {}) const;

  // None, and a failure, if the model refuses its row's options.
  std::optional<TrialInput> input_for(const LoadedModel& model, const Input& input);
  std::vector<TrialInput> inputs_for(const LoadedModel& model);

 private:
  const Study& study_;
  Console& console_;
  std::vector<Input> listed_;
  std::set<std::string> failures_;
  std::size_t unlisted_ = 0;
};

}  // namespace voxmill
