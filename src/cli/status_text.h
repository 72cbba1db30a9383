#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/step_progress.h"
#include "jobs/job.h"

namespace voxmill {

// Such as "2 files".
std::string count_text(std::size_t count, std::string_view noun);

// Such as "2.5 GB".
std::string size_text(double bytes);

// A resumed download began at `first_bytes`, which took no time.
std::string step_status(const StepProgress& step, std::uint64_t first_bytes, double elapsed_seconds);

std::string job_status(const JobProgress& progress, double elapsed_seconds);

// The line that ends a run.
std::string summary_text(const JobSummary& summary);

}  // namespace voxmill
