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

  // Throws HttpError.
  void admit(const Request& request) const;

 private:
  void add(std::string_view key);
  void refuse_other_sites(const Request& request) const;

  std::vector<std::array<unsigned char, 32>> digests_;
  bool is_on_loopback_;
};

}  // namespace voxmill
