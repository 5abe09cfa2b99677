#pragma once

#include <optional>
#include <string>

namespace stepdown::net {

// Both in PEM. The certificate may be followed by its chain.
struct KeyPair {
  std::string certificate;
  std::string key;
  bool operator==(const KeyPair&) const = default;
};

struct ClientTls {
  std::string authorities;  // PEM; empty: the system's roots
  std::string server_name;  // the name to ask for and verify; empty: the URL's host
  bool skip_verification = false;
  std::optional<KeyPair> identity;
};

}  // namespace stepdown::net
