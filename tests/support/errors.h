#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.h"

namespace voxmill::test {

// EXPECT_THAT([&] { ... }, FailsWith(ErrorCode::usage, "part of the message"))
inline auto FailsWith(ErrorCode code, const std::string& part) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::code, code), testing::Property(&Error::what, testing::HasSubstr(part))));
}

}  // namespace voxmill::test
