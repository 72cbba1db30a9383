#pragma once

#include <optional>
#include <string>

#include "jobs/eval_report.h"
#include "jobs/job.h"

namespace voxmill {

struct EvalJob {
  std::string manifest;
  std::string hypotheses;         // a file or a folder; empty for none
  std::string hypothesis_key;     // empty for the usual ones
  std::optional<double> max_wer;  // in percent
  bool exact = false;             // texts are not normalised
  TranscribeOptions options;
  ModelOptions model;
  EngineOptions engine;
};

struct EvalOutcome {
  EvalReport report;
  JobSummary summary;
};

// Transcribes the rows that have a text to compare with, and scores them. A row that fails is reported, and counts as
// if nothing had been heard. Throws Error, before the model is opened, if there is nothing to score.
EvalOutcome run_eval(const EvalJob& job, JobObserver& observer, ProgressMeter& meter);

}  // namespace voxmill
