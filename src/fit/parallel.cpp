#include "fit/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "base/cores.h"
#include "base/matrix.h"

namespace voxmill::fit {

void in_parallel(int count, int unit, const std::function<void(int first, int end)>& task) {
  static const int kCores = usable_cores();
  std::atomic<int> next = 0;
  const auto work = [&] {
    for (int first = next.fetch_add(unit); first < count; first = next.fetch_add(unit)) {
      task(first, std::min(count, first + unit));
    }
  };
  std::vector<std::future<void>> helpers(std::clamp(divide_up(count, unit), 1, kCores) - 1);
  for (std::future<void>& helper : helpers) helper = std::async(std::launch::async, work);
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace voxmill::fit
