#include "server/fair_share.h"

#include <algorithm>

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

}  // namespace voxmill
