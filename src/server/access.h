#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "server/http/message.h"

namespace voxmill {

// Who may use the server.
class Access {
 public:
  // `key_file` may be empty. Throws `usage`.
  Access(std::span<const std::string> keys, const std::string& key_file, bool is_on_loopback);

  bool has_keys() const { return !digests_.empty(); }

  std::size_t key_count() const { return digests_.size(); }

  // Returns who the client is: a hash of its key or, if the server has none, its address. Throws HttpError.
  std::string admit(const Request& request) const;

 private:
  void add(std::string_view key);
  void add_file(const std::string& path);
  void refuse_other_sites(const Request& request) const;

  std::vector<std::array<unsigned char, 32>> digests_;
  bool is_on_loopback_;
};

}  // namespace voxmill
