#include "server/address_rules.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace voxmill {
namespace {

TEST(AddressRules, AllowPublicAddressesAlone) {
  for (const char* address :
       {"0.0.0.0", "10.1.2.3", "100.127.255.255", "127.0.0.1", "169.254.1.1", "172.31.255.255", "192.168.0.1",
        "224.0.0.1", "255.255.255.255", "::", "::1", "::10.0.0.1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1",
        "2002:a00:1::", "fd00::1", "fe80::1", "ff02::1"}) {
    EXPECT_FALSE(AddressRules().allows(Subnet::parse(address))) << address;
  }
  for (const char* address :
       {"11.0.0.0", "100.128.0.0", "172.15.255.255", "172.32.0.0", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1", "2a00::1"}) {
    EXPECT_TRUE(AddressRules().allows(Subnet::parse(address))) << address;
  }
}

TEST(AddressRules, AllowTheOperatorsNetworksToTheirLastBit) {
  const AddressRules rules{{Subnet::parse("10.8.0.0/13"), Subnet::parse("fd00::1")}};
  for (const char* inside : {"10.8.0.0", "10.15.255.255", "fd00::1"}) EXPECT_TRUE(rules.allows(Subnet::parse(inside)));
  for (const char* outside : {"10.7.255.255", "10.16.0.0", "fd00::"})
    EXPECT_FALSE(rules.allows(Subnet::parse(outside)));
  for (const char* bad : {"", "host", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/-1", "::/129", "10.0.0.0/8x"}) {
    EXPECT_THROW(Subnet::parse(bad), Error) << bad;
  }
}

}  // namespace
}  // namespace voxmill
