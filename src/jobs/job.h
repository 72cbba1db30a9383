#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/step_progress.h"
#include "jobs/formats.h"
#include "jobs/input_list.h"
#include "jobs/progress_meter.h"
#include "jobs/result_queue.h"
#include "runtime/engine_options.h"
#include "transcriber/model_source.h"
#include "transcriber/options.h"
#include "transcript/transcript.h"

namespace voxmill {

// Which outputs to make again, besides those whose audio has changed.
enum class Redo { none, stale, all };

struct Job {
  std::vector<std::string> inputs;  // files, folders, manifests, URLs and "-"
  Shard shard;
  TranscribeOptions options;  // a manifest row's language comes before theirs, and its terms are added
  std::vector<OutputFormat> formats = {OutputFormat::txt};
  std::optional<std::filesystem::path> output_folder;  // none for standard output
  Redo redo = Redo::none;
  ModelOptions model;
  EngineOptions engine;
  bool silences_audio = false;

  FolderSearch search() const { return {output_folder, options.audio.raw}; }
};

struct JobSummary {
  std::size_t done = 0;
  std::size_t failed = 0;
  SkippedFiles skipped;
  std::size_t finished_before = 0;
  std::size_t stale = 0;   // inputs with a kept output that another model or other options made
  std::size_t copied = 0;  // outputs that may have been corrected, and were copied before they were replaced
  std::filesystem::path failure_list;  // empty if there is none
  std::size_t warnings = 0;
  std::size_t warned = 0;              // inputs that had them
  std::filesystem::path warning_list;  // empty if there is none; it also has earlier runs' inputs
  double audio_seconds = 0;
  Effort effort;
  double elapsed_seconds = 0;            // since the model was ready
  std::string device;                    // for the user; empty if no input needed the model
  std::vector<std::string> retirements;  // see EngineLoad
};

// The user's side of a job. The first three are called on one thread, and the rest on the one that runs the job.
class JobObserver {
 public:
  virtual ~JobObserver() = default;

  virtual void on_model_step(const StepProgress& step) = 0;
  virtual void on_model_ready(const std::vector<std::string>& notes) = 0;  // they are for the user
  virtual void on_hint(std::string_view hint) = 0;

  // Writes to standard output, or throws Error.
  virtual void print(std::string_view bytes) = 0;
  virtual void on_warning(std::string_view input, const Warning& warning) = 0;
  virtual void on_failure(const Error& error) = 0;
};

// Transcribes every input. One that fails is reported and the rest go on, unless standard output has failed.
// The model is opened when the first input needs it. Throws Error if nothing can run.
JobSummary run_job(const Job& job, JobObserver& observer, ProgressMeter& meter);

// Is given each input's transcript in turn, or null for one that failed.
using TranscriptTaker = std::function<void(const Transcript*)>;

// The same for inputs that are listed already, whose transcripts are not written but taken.
JobSummary run_job(const Job& job, const std::vector<Input>& inputs, const TranscriptTaker& take, JobObserver& observer,
                   ProgressMeter& meter);

// Where a job's results go. One thread announces and plans the inputs, and another delivers them and notes failures.
class Destination {
 public:
  virtual ~Destination() = default;

  // Whether results must come in order, and a failed write ends the run.
  virtual bool is_stream() const { return true; }

  // Comes before the first plan. Throws `usage` if there is room for only one result.
  virtual void expect_several() {}

  // What to do with the input's transcript, or nothing if none is needed. Throws Error to fail the input.
  virtual Deliver plan(const Input& input, const std::string& model, const TranscribeOptions& options) = 0;

  // The cause of a failure, with what that leaves behind.
  virtual Error explain(const Input& /*input*/, const Error& cause) { return cause; }

  virtual void note_failure(const Input& input, const Error& error) = 0;

  // After the last result, when the other thread has ended.
  virtual void finish(JobSummary& /*summary*/) {}
};

// Both throw `usage`.
std::unique_ptr<Destination> standard_output_destination(const Job& job, JobObserver& observer);
std::unique_ptr<Destination> folder_destination(const Job& job, JobObserver& observer);

}  // namespace voxmill
