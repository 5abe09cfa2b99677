#pragma once

// When certificates are replaced. Pure: no clock, no key generation and no I/O.
//
// No call fails during a renewal, because an authority is in caBundle before it signs, and stays until it expires.

#include <functional>
#include <string>

#include "webhook/certificates/certificate.hpp"

namespace stepdown::webhook {

struct RenewalPolicy {
  HostNames names;
  Duration authority_lifetime = 43800h;
  Duration serving_lifetime = 2160h;
  Duration interval = 5s;  // between two looks at the cluster

  // For every API server to learn of a new caBundle.
  [[nodiscard]] Duration settling_time() const { return 3 * interval; }
  // Throws Error unless the last third of each life leaves time to renew.
  void check() const;
};

struct Mint {
  std::function<Certificate(Time now, Duration lifetime)> authority;
  std::function<Certificate(const Certificate& authority, const HostNames& names, Time now, Duration lifetime)> serving;
};

// The keyring as it should be now; it has an authority and a serving certificate.
// `next_published` is for how long caBundle has been seen to hold `ring.next`.
[[nodiscard]] Keyring renewed(Keyring ring, Duration next_published, const RenewalPolicy& policy, Time now,
                              const Mint& mint);

// What caBundle should hold.
[[nodiscard]] std::string trust_bundle(const Keyring& ring);

}  // namespace stepdown::webhook
