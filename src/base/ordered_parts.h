#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <vector>

namespace voxmill {

// Calls read(worker, number) for parts 0, 1 and so on, on threads of their own, and then take(worker) for each in that
// order on this thread, until that returns false. At most width() are read or taken at once, and none from `expected`
// on is started before it is needed. Workers are used again, and so is their memory.
template <typename Worker, typename Read, typename Take>
void read_in_parts(int expected, const std::function<int()>& width, const Read& read, const Take& take) {
  std::vector<std::unique_ptr<Worker>> idle;
  std::deque<std::future<std::unique_ptr<Worker>>> reading;
  int next = 0;
  const auto start = [&] {
    if (idle.empty()) idle.push_back(std::make_unique<Worker>());
    reading.push_back(
        std::async(std::launch::async, [&read, number = next++, worker = std::move(idle.back())]() mutable {
          read(*worker, number);
          return std::move(worker);
        }));
    idle.pop_back();
  };
  const auto read_ahead = [&] {
    while (next < expected && std::ssize(reading) < width()) start();
  };
  for (read_ahead();;) {
    if (reading.empty()) start();
    std::unique_ptr<Worker> worker = reading.front().get();
    reading.pop_front();
    if (!take(*worker)) return;
    idle.push_back(std::move(worker));
    read_ahead();
  }
}

}  // namespace voxmill
