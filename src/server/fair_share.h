#pragma once

#include <map>
#include <memory>
#include <mutex>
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

}  // namespace voxmill
