#include "server/fairness.h"

#include <algorithm>
#include <memory>

#include "base/error.h"

namespace voxmill {

bool is_within_share(int limit, int all, int own, int clients) {
  return all < limit || (own < std::max(1, limit / clients) && all < 2 * limit);
}

FairShare::Place FairShare::take(const std::string& client) {
  {
    const std::lock_guard lock(mutex_);
    const int own = held_.contains(client) ? held_[client] : 0;
    if (!is_within_share(limit_, taken_, own, static_cast<int>(held_.size()) + (own == 0 ? 1 : 0))) return nullptr;
    ++held_[client];
    ++taken_;
  }
  return {this, [this, client](void*) {
            const std::lock_guard lock(mutex_);
            if (--held_[client] == 0) held_.erase(client);
            --taken_;
          }};
}

int FairShare::taken() const {
  const std::lock_guard lock(mutex_);
  return taken_;
}

class DecodingTurns::Pacer {
 public:
  Pacer(DecodingTurns& turns, std::string client, std::stop_token stop)
      : turns_(turns), client_(std::move(client)), stop_(std::move(stop)) {}
  Pacer(const Pacer&) = delete;
  Pacer& operator=(const Pacer&) = delete;

  ~Pacer() {
    const std::lock_guard lock(turns_.mutex_);
    if (leave_queue().empty()) turns_.queues_.erase(client_);
  }

  void count(double seconds) {
    if (stop_.stop_requested()) throw Error(ErrorCode::cancelled, "cancelled");
    if ((seconds_ += seconds) < kTurnSeconds) return;
    seconds_ = 0;
    std::unique_lock lock(turns_.mutex_);
    std::list<const Pacer*>& queue = leave_queue();
    queue.push_back(this);
    turns_.changed_.wait(
        lock, stop_, [&] { return std::distance(queue.begin(), std::ranges::find(queue, this)) < turns_.at_once_; });
  }

 private:
  std::list<const Pacer*>& leave_queue() {
    std::list<const Pacer*>& queue = turns_.queues_[client_];
    if (queue.remove(this) > 0) turns_.changed_.notify_all();
    return queue;
  }

  DecodingTurns& turns_;
  std::string client_;
  std::stop_token stop_;
  double seconds_ = 0;  // of this turn
};

std::function<void(double)> DecodingTurns::pacer(std::string client, std::stop_token stop) {
  return [pacer = std::make_shared<Pacer>(*this, std::move(client), std::move(stop))](double seconds) {
    pacer->count(seconds);
  };
}

}  // namespace voxmill
