#include "server/reply_values.h"

#include <fmt/chrono.h>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <chrono>

namespace voxmill {

std::string random_uuid() { return to_string(boost::uuids::random_generator()()); }

std::string uuid_of_name(const std::string& name) {
  return to_string(boost::uuids::name_generator_sha1(boost::uuids::ns::url())(name));
}

std::string utc_now() {
  const auto now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(static_cast<std::time_t>(now / 1000)), now % 1000);
}

}  // namespace voxmill
