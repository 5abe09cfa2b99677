#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/net/url.hpp"

namespace stepdown::net {

// Whether NO_PROXY exempts the address, by Go's rules: loopback always; "*"; an IP or a CIDR range; "example.com"
// with its subdomains, or ".example.com" for those alone; each but a range with an optional port.
[[nodiscard]] bool bypasses_proxy(const Address& address, std::string_view no_proxy);

// The configured proxy, or else the environment's. Throws Error for one that is not http://.
[[nodiscard]] std::optional<Url> choose_proxy(const Url& server, const std::optional<std::string>& configured);

}  // namespace stepdown::net
