#pragma once

#include <memory>

#include "jobs/job.h"
#include "jobs/result_queue.h"

namespace voxmill {

// Where a job's results go. One thread announces and plans the inputs, and another delivers them and notes failures.
class Destination {
 public:
  virtual ~Destination() = default;

  // Whether results must come in order, and a failed write ends the run.
  virtual bool is_stream() const { return true; }

  // Comes before the first plan. Throws `usage` if there is room for only one result.
  virtual void expect_several() {}

  // What to do with the input's transcript, or nothing if none is needed. Throws Error to fail the input.
  virtual Delivery plan(const Input& input, const std::string& model, const TranscribeOptions& options) = 0;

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
