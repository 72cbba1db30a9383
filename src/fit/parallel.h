#pragma once

#include <functional>

namespace voxmill::fit {

// Calls task(first, end) on every core, for runs of `unit` that cover 0 to `count`. It rethrows a task's exception.
// The runs do not depend on the number of cores.
void in_parallel(int count, int unit, const std::function<void(int first, int end)>& task);

}  // namespace voxmill::fit
