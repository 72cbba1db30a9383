#pragma once

#include <string>

#include "jobs/eval_report.h"

namespace voxmill {

// One JSON object and a newline.
std::string eval_json(const EvalReport& report);

}  // namespace voxmill
