#include "jobs/job.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <utility>

#include "jobs/deferred_interrupts.h"
#include "jobs/input_list.h"
#include "jobs/manifest.h"
#include "jobs/output_folder.h"
#include "jobs/printable.h"
#include "jobs/result_queue.h"
#include "transcriber/transcriber.h"
#include "transcript/json_row.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

using Clock = std::chrono::steady_clock;

// About fifty hours of speech may wait behind one slow input before new ones are held back.
constexpr std::size_t kMaxWaitingBytes = std::size_t{32} << 20;

std::optional<OutputFolder> open_output_folder(const Job& job) {
  if (!job.output_folder) return std::nullopt;
  OutputFolder folder(*job.output_folder, job.format == OutputFormat::txt ? ".txt" : ".jsonl");
  for (const std::string& argument : job.inputs) {
    if (is_manifest_name(argument)) folder.protect(argument);
  }
  return folder;
}

// Visits a job's inputs, and returns how many files it skipped.
using InputLister = std::function<std::size_t(const InputVisitor&)>;

// One thread lists inputs and feeds the transcriber, while the caller's thread writes the results.
class JobRun {
 public:
  JobRun(const Job& job, InputLister list, TranscriptTaker take, JobObserver& observer, ProgressMeter& meter)
      : job_(job),
        list_(std::move(list)),
        take_(std::move(take)),
        observer_(observer),
        meter_(meter),
        folder_(open_output_folder(job)),
        results_(folder_ ? ResultQueue::Order::as_finished : ResultQueue::Order::as_added, kMaxWaitingBytes) {}

  JobSummary run() {
    std::future<void> feeding = start_feeding();
    try {
      write_results();
    } catch (...) {
      results_.abandon();
      throw;
    }
    feeding.get();
    if (model_ready_) summary_.elapsed_seconds = std::chrono::duration<double>(Clock::now() - *model_ready_).count();
    return summary_;
  }

 private:
  std::future<void> start_feeding() {
    // The engine's threads inherit this, which leaves the writer to choose the moment of an interrupt.
    const DeferredInterrupts deferred;
    return std::async(std::launch::async, [this] {
      std::exception_ptr failure;
      try {
        feed_inputs();
      } catch (...) {
        failure = std::current_exception();
        results_.abandon();
      }
      results_.close();
      results_.wait_until_finished();
      transcriber_.reset();
      if (failure) std::rethrow_exception(failure);
    });
  }

  // The first input waits for a second, which decides whether results have headings.
  void feed_inputs() {
    std::optional<Input> first;
    std::size_t count = 0;
    summary_.skipped = list_([&](Input input) {
      if (++count == 1) {
        first = std::move(input);
        return true;
      }
      if (count == 2) {
        several_inputs_ = true;
        if (!feed(std::move(*first))) return false;
      }
      return feed(std::move(input));
    });
    if (count == 1) feed(std::move(*first));
  }

  // Returns whether results are still wanted.
  bool feed(Input input) {
    const Workload size = Workload::of(input);
    std::filesystem::path output_file = claim_output(input);
    const std::optional<Error> error = input.error;
    AudioInput audio = std::move(input.audio);
    RecognitionOptions options = job_.recognition;
    options.language = input.origin.language.value_or(options.language);
    options.needs_word_times = job_.format != OutputFormat::txt;
    if (!error) open_model();
    const std::optional<ResultQueue::Ticket> ticket = results_.add(std::move(input), std::move(output_file));
    if (!ticket) return false;

    const auto on_progress = [this, key = *ticket, size](const InputProgress& progress) {
      meter_.update(key, size, progress);
    };
    const auto on_done = [this, key = *ticket, size](Outcome outcome) {
      meter_.finish(key, size, outcome);
      results_.finish(key, std::move(outcome));
    };
    if (error) {
      on_done(*error);
      return true;
    }
    try {
      transcriber_->submit(std::move(audio), std::move(options), {.on_progress = on_progress, .on_done = on_done});
    } catch (...) {
      on_done(current_error());
    }
    return true;
  }

  // Names are claimed in the order of the inputs, so a collision fails the later one before any work is spent on it.
  std::filesystem::path claim_output(Input& input) {
    if (!folder_ || input.error) return {};
    try {
      return folder_->claim(input.output_name, input.label);
    } catch (const Error& error) {
      input.error = error;
      return {};
    }
  }

  void open_model() {
    if (transcriber_) return;
    Transcriber::check_by_name(job_.model, job_.recognition);
    transcriber_.emplace(job_.model, job_.engine, step_observer_);
    transcriber_->check(job_.recognition);
    model_ready_ = Clock::now();
    observer_.on_model_ready(transcriber_->tuning_note());
  }

  void write_results() {
    while (const std::optional<Result> result = results_.take()) {
      const auto* cause = std::get_if<Error>(&result->outcome);
      try {
        if (cause != nullptr) {
          write_failure(result->input, *cause);
        } else {
          write_transcript(*result);
        }
      } catch (const Error& error) {
        if (cause == nullptr) ++summary_.failed;
        const Error failure = naming(result->input, error);
        if (!folder_) {
          // Later rows would follow half of this one, if they could be written at all.
          observer_.on_failure({failure.code(), "{}; the run stops here", failure.what()});
          return results_.abandon();
        }
        observer_.on_failure(failure);
      }
    }
  }

  void write_failure(const Input& input, const Error& cause) {
    ++summary_.failed;
    const Error error = naming(input, cause);
    observer_.on_failure(error);
    if (take_) return take_(nullptr);
    if (!folder_ && job_.format == OutputFormat::jsonl) observer_.print(json_row(input.origin, error) + '\n');
  }

  void write_transcript(const Result& result) {
    const auto& transcript = std::get<Transcript>(result.outcome);
    for (const Warning& warning : transcript.warnings) observer_.on_warning(result.input.label, warning);
    if (take_) {
      take_(&transcript);
    } else {
      write_output(result, transcript);
    }
    ++summary_.done;
    summary_.audio_seconds += transcript.duration;
  }

  void write_output(const Result& result, const Transcript& transcript) {
    const bool is_text = job_.format == OutputFormat::txt;
    const std::string body = (is_text ? text_of(transcript.words) : json_row(result.input.origin, transcript)) + '\n';
    if (folder_) {
      folder_->write(result.output_file, body);
    } else if (is_text && several_inputs_) {
      observer_.print(
          fmt::format("{}==> {} <==\n{}", summary_.done > 0 ? "\n" : "", printable(result.input.heading), body));
    } else {
      observer_.print(body);
    }
  }

  const Job& job_;
  const InputLister list_;
  const TranscriptTaker take_;  // empty if results are written
  JobObserver& observer_;
  const StepObserver step_observer_ = [this](const StepProgress& step) { observer_.on_model_step(step); };
  ProgressMeter& meter_;
  std::optional<OutputFolder> folder_;
  ResultQueue results_;
  std::optional<Transcriber> transcriber_;
  std::optional<Clock::time_point> model_ready_;
  bool several_inputs_ = false;  // settled before the first result is queued
  JobSummary summary_;
};

}  // namespace

JobSummary run_job(const Job& job, JobObserver& observer, ProgressMeter& meter) {
  if (std::count(job.inputs.begin(), job.inputs.end(), kStandardInputArgument) > 1) {
    throw Error(ErrorCode::usage, "standard input can be read only once; name - once");
  }
  const auto list = [&](const InputVisitor& visit) { return visit_inputs(job.inputs, job.output_folder, visit); };
  return JobRun(job, list, nullptr, observer, meter).run();
}

JobSummary run_job(const Job& job, const std::vector<Input>& inputs, const TranscriptTaker& take, JobObserver& observer,
                   ProgressMeter& meter) {
  const auto list = [&](const InputVisitor& visit) -> std::size_t {
    for (const Input& input : inputs) {
      if (!visit(input)) break;
    }
    return 0;
  };
  return JobRun(job, list, take, observer, meter).run();
}

}  // namespace voxmill
