#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

namespace voxmill {

// Whether a client that holds `own` of the `all` places taken may have another. While some are free, anyone may. After
// that one may still take its equal share among `clients`, which include it, up to twice the limit in all.
bool is_within_share(int limit, int all, int own, int clients);

// Places that clients hold for a while, by that rule. Any thread may call it.
class FairShare {
 public:
  using Place = std::shared_ptr<void>;

  explicit FairShare(int limit) : limit_(limit) {}

  // Null if the client must wait. The share must outlive its places.
  Place take(const std::string& client);

  int taken() const;

 private:
  int limit_;
  mutable std::mutex mutex_;
  std::map<std::string, int> held_;
  int taken_ = 0;
};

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
