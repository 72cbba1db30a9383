#pragma once

#include <string>

#include "jobs/eval_report.h"

namespace voxmill {

// Tables and alignments, for people.
std::string eval_text(const EvalReport& report);

}  // namespace voxmill
