#pragma once

#include <optional>
#include <set>
#include <string>

#include "core/model/time.hpp"
#include "io/net/tls.hpp"

namespace stepdown::webhook {

using HostNames = std::set<std::string>;  // DNS names and IP addresses

struct Certificate {
  net::KeyPair pem;  // the key is empty if we do not hold it
  Time expires;
  HostNames names;
  bool operator==(const Certificate&) const = default;
};

// What the replicas share through their Secret. An entry that is missing or damaged is absent.
struct Keyring {
  std::optional<Certificate> authority;
  std::optional<Certificate> serving;   // signed by `authority`
  std::optional<Certificate> next;      // an authority that is being made known, and signs nothing yet
  std::optional<Certificate> previous;  // an authority whose certificate a replica may still be serving
  bool operator==(const Keyring&) const = default;
};

}  // namespace stepdown::webhook
