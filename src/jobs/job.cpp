#include "jobs/job.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <future>
#include <utility>

#include "jobs/columns.h"
#include "jobs/input_list.h"
#include "jobs/interrupts.h"
#include "transcriber/device_notes.h"
#include "transcriber/transcriber.h"

namespace voxmill {
namespace {

using Clock = std::chrono::steady_clock;

// About fifty hours of speech may wait behind one slow input before new ones are held back.
constexpr std::size_t kMaxWaitingBytes = std::size_t{32} << 20;

class Taker final : public Destination {
 public:
  explicit Taker(TranscriptTaker take) : take_(std::move(take)) {}

  Deliver plan(const Input& /*input*/, const std::string& /*model*/, const TranscribeOptions& /*options*/) override {
    return [this](const Input& /*input*/, const Transcript& transcript) { take_(&transcript); };
  }

  void note_failure(const Input& /*input*/, const Error& /*error*/) override { take_(nullptr); }

 private:
  TranscriptTaker take_;
};

// It comes before any output is made or any input fetched.
void check_device(const Job& job) {
  // The driver starts threads, which like the engine's must leave interrupts to the writer.
  const DeferredInterrupts deferred;
  require_device(job.model);
}

// After "*.jsonl > results.jsonl", a second run would read what it writes, without end.
void refuse_own_output(const std::vector<std::string>& inputs) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat output {};
    if (::fstat(stream, &output) != 0 || !S_ISREG(output.st_mode)) continue;
    for (const std::string& input : inputs) {
      struct stat status {};
      if (::stat(input.c_str(), &status) != 0 || status.st_dev != output.st_dev || status.st_ino != output.st_ino)
        continue;
      throw Error(ErrorCode::usage, "{} is both an input and this run's own output; write to another folder", input);
    }
  }
}

constexpr std::size_t kMostWriters = 32;

using InputLister = std::function<SkippedFiles(const InputVisitor&)>;

// One thread lists inputs and feeds the transcriber, while the caller's thread writes the results.
class JobRun {
 public:
  JobRun(const Job& job, InputLister list, Destination& destination, JobObserver& observer, ProgressMeter& meter)
      : job_(job),
        list_(std::move(list)),
        destination_(destination),
        observer_(observer),
        meter_(meter),
        results_(destination.is_stream() ? ResultQueue::Order::as_added : ResultQueue::Order::as_finished,
                 kMaxWaitingBytes) {}

  JobSummary run() {
    std::future<void> feeding = start_feeding();
    try {
      write_results();
    } catch (...) {
      results_.abandon();
      throw;
    }
    feeding.get();
    destination_.finish(summary_);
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
      if (transcriber_) summary_.retirements = transcriber_->load().retirements;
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
        destination_.expect_several();
        if (!feed(std::move(*first))) return false;
      }
      return feed(std::move(input));
    });
    if (count == 1) feed(std::move(*first));
  }

  // Returns whether results are still wanted.
  bool feed(Input input) {
    if (!job_.shard.holds(input)) return true;
    const Workload size = Workload::of(input);
    const TranscribeOptions options = options_for(input, job_.options);
    input.key_terms = nullptr;
    std::erase_if(input.origin.other_keys,
                  [&](const auto& key) { return !may_repeat(key.first, key.second, job_.options); });
    Deliver deliver = plan(input, options);
    if (!deliver && !input.error) {
      meter_.skip(size);
      return true;
    }
    if (!input.error && !options.recognition.language.empty()) hint_at_language();
    const std::optional<Error> error = input.error;
    AudioInput audio = input.audio;
    const std::optional<ResultQueue::Ticket> ticket = results_.add(std::move(input), std::move(deliver));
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
      transcriber_->submit(std::move(audio), options, {.on_progress = on_progress, .on_done = on_done});
    } catch (...) {
      on_done(current_error());
    }
    return true;
  }

  // Names are claimed in the order of the inputs, so a collision fails the later one before any work is spent on it.
  Deliver plan(Input& input, const TranscribeOptions& options) {
    if (input.error) return nullptr;
    open_model();
    try {
      return destination_.plan(input, model_names_, options);
    } catch (const Error& error) {
      input.error = error;
      return nullptr;
    }
  }

  void hint_at_language() {
    if (transcriber_->takes_language() || std::exchange(has_hinted_at_language_, true)) return;
    observer_.on_hint("this model cannot be told a language, and is only held to its alphabet; a Whisper model can be");
  }

  void open_model() {
    if (transcriber_) return;
    Transcriber::check_by_name(job_.model, job_.options.recognition);
    transcriber_.emplace(job_.model, job_.engine, step_observer_);
    transcriber_->check(job_.options.recognition);
    model_names_ = transcriber_->model_name() + transcriber_->open_side_models(job_.options, step_observer_);
    model_ready_ = Clock::now();
    summary_.device = transcriber_->device();
    observer_.on_model_ready(transcriber_->notes());
  }

  // A result, and its delivery if it has a transcript.
  struct Writing {
    Result result;
    std::future<void> delivery;
  };

  void write_results() {
    while (std::optional<Result> first = results_.take()) {
      std::deque<Writing> writings;
      writings.push_back({*std::move(first)});
      // Each file waits for the disk, so those that are ready wait together.
      while (job_.output_folder && writings.size() < kMostWriters) {
        std::optional<Result> another = results_.take_if_ready();
        if (!another) break;
        writings.push_back({*std::move(another)});
      }
      start_deliveries(writings);
      for (Writing& writing : writings) {
        if (!finish_writing(writing)) return results_.abandon();
      }
    }
  }

  // A lone one is left for this thread.
  static void start_deliveries(std::deque<Writing>& writings) {
    const bool are_several = writings.size() > 1;
    const DeferredInterrupts deferred;
    for (auto& [result, delivery] : writings) {
      if (!std::holds_alternative<Transcript>(result.outcome)) continue;
      delivery = std::async(are_several ? std::launch::async : std::launch::deferred,
                            [&done = result] { done.deliver(done.input, std::get<Transcript>(done.outcome)); });
    }
    for (const Writing& writing : writings) {
      if (are_several && writing.delivery.valid()) writing.delivery.wait();
    }
  }

  // Returns whether to go on.
  bool finish_writing(Writing& writing) {
    const Result& result = writing.result;
    const auto* cause = std::get_if<Error>(&result.outcome);
    // A GPU that has failed would take every other input and fail that too.
    if (cause != nullptr && cause->code() == ErrorCode::device_failed) {
      throw Error(cause->code(), "{}; the run stops here, and with -o the same command resumes it", cause->what());
    }
    try {
      cause != nullptr ? write_failure(result.input, *cause) : write_transcript(result, writing.delivery);
    } catch (const Error& error) {
      if (!destination_.is_stream()) {
        write_failure(result.input, error);
        return true;
      }
      // Later rows would follow half of this one, if they could be written at all.
      if (cause == nullptr) ++summary_.failed;
      observer_.on_failure({error.code(), "{}; the run stops here", naming(result.input, error).what()});
      return false;
    }
    return true;
  }

  void write_failure(const Input& input, const Error& cause) {
    ++summary_.failed;
    const Error error = naming(input, destination_.explain(input, cause));
    observer_.on_failure(error);
    destination_.note_failure(input, error);
  }

  void write_transcript(const Result& result, std::future<void>& delivery) {
    const auto& transcript = std::get<Transcript>(result.outcome);
    for (const Warning& warning : transcript.warnings) observer_.on_warning(result.input.label, warning);
    delivery.get();
    ++summary_.done;
    summary_.warnings += transcript.warnings.size();
    summary_.warned += transcript.warnings.empty() ? 0 : 1;
    summary_.audio_seconds += transcript.duration;
    summary_.effort += transcript.effort;
  }

  const Job& job_;
  const InputLister list_;
  Destination& destination_;
  JobObserver& observer_;
  const StepObserver step_observer_ = [this](const StepProgress& step) { observer_.on_model_step(step); };
  ProgressMeter& meter_;
  ResultQueue results_;
  std::optional<Transcriber> transcriber_;
  std::string model_names_;
  std::optional<Clock::time_point> model_ready_;
  bool has_hinted_at_language_ = false;
  JobSummary summary_;
};

}  // namespace

JobSummary run_job(const Job& job, JobObserver& observer, ProgressMeter& meter) {
  if (std::count(job.inputs.begin(), job.inputs.end(), kStandardInputArgument) > 1) {
    throw Error(ErrorCode::usage, "standard input can be read only once; name - once");
  }
  refuse_own_output(job.inputs);
  check_device(job);
  const auto list = [&](const InputVisitor& visit) { return visit_inputs(job.inputs, job.search(), visit); };
  const auto destination =
      job.output_folder ? folder_destination(job, observer) : standard_output_destination(job, observer);
  return JobRun(job, list, *destination, observer, meter).run();
}

JobSummary run_job(const Job& job, const std::vector<Input>& inputs, const TranscriptTaker& take, JobObserver& observer,
                   ProgressMeter& meter) {
  check_device(job);
  const auto list = [&](const InputVisitor& visit) {
    for (const Input& input : inputs) {
      if (!visit(input)) break;
    }
    return SkippedFiles{};
  };
  Taker taker(take);
  return JobRun(job, list, taker, observer, meter).run();
}

}  // namespace voxmill
