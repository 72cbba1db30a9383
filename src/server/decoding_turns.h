#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>

namespace voxmill {

// Each request decodes on a thread of its own, and days of silence fit in a small file. So beyond their first minute,
// only a few of one client's recordings are decoded at once, a minute at a time.
class DecodingTurns {
 public:
  static constexpr double kTurnSeconds = 60;

  explicit DecodingTurns(int at_once) : at_once_(at_once) {}

  // For AudioInput::on_decoded. It throws `cancelled` after a stop, and its turn ends with its last copy.
  std::function<void(double seconds)> pacer(std::string client, std::stop_token stop);

 private:
  class Pacer;

  int at_once_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, std::list<const Pacer*>> queues_;  // the first few have their turn
};

}  // namespace voxmill
