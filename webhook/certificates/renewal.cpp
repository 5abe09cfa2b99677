#include "webhook/certificates/renewal.hpp"

#include <algorithm>

#include "core/model/error.hpp"

namespace stepdown::webhook {
namespace {

bool due(const Certificate& certificate, Duration lifetime, Time now) {
  return certificate.expires - now <= lifetime / 3;
}

void renew_authority(Keyring& ring, Duration next_published, const RenewalPolicy& policy, Time now, const Mint& mint) {
  for (auto* entry : {&ring.authority, &ring.next, &ring.previous}) {
    if (*entry && (*entry)->expires <= now) entry->reset();
  }
  if (!ring.next && (!ring.authority || due(*ring.authority, policy.authority_lifetime, now))) {
    ring.next = mint.authority(now, policy.authority_lifetime);
    next_published = {};
  }
  // With no authority there is nothing to wait for: calls are failing already.
  if (!ring.next || (ring.authority && next_published < policy.settling_time())) return;
  if (ring.authority) {
    ring.previous = ring.authority;
    ring.previous->pem.key.clear();
  }
  ring.authority = std::exchange(ring.next, std::nullopt);
  ring.serving.reset();
}

}  // namespace

void RenewalPolicy::check() const {
  constexpr Duration kCentury = 876000h;
  if (interval < 100ms || interval > 1h) throw Error("--certificate-check-interval must be from 100ms to 1h");
  // A certificate counts in whole seconds.
  if (const Duration least = std::max<Duration>(12 * interval, 6s); serving_lifetime < least) {
    throw Error("--certificate-lifetime must be at least {}", format_duration(least));
  }
  if (const Duration least = std::max(24 * interval, serving_lifetime);
      authority_lifetime < least || authority_lifetime > kCentury) {
    throw Error("--ca-lifetime must be from {} to {}", format_duration(least), format_duration(kCentury));
  }
}

Keyring renewed(Keyring ring, Duration next_published, const RenewalPolicy& policy, Time now, const Mint& mint) {
  renew_authority(ring, next_published, policy, now, mint);
  HostNames names = policy.names;
  if (ring.serving && !due(*ring.serving, policy.serving_lifetime, now)) {
    if (std::ranges::includes(ring.serving->names, names)) return ring;
    // During an upgrade replicas may want different names, and must not take turns to drop each other's.
    names.insert(ring.serving->names.begin(), ring.serving->names.end());
  }
  ring.serving = mint.serving(*ring.authority, names, now, policy.serving_lifetime);
  return ring;
}

std::string trust_bundle(const Keyring& ring) {
  std::string bundle;
  // Oldest first, so that the step from next to authority changes nothing.
  for (const auto* entry : {&ring.previous, &ring.authority, &ring.next}) {
    if (!*entry) continue;
    bundle += (*entry)->pem.certificate;
    if (!bundle.ends_with('\n')) bundle += '\n';
  }
  return bundle;
}

}  // namespace stepdown::webhook
