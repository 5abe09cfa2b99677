#pragma once

// Making and reading certificates, with OpenSSL.

#include "webhook/certificates/certificate.hpp"

namespace stepdown::webhook {

// Both have a new P-256 key, and are valid from an hour before `now`, as clocks differ. They throw Error.
[[nodiscard]] Certificate make_authority(Time now, Duration lifetime);
[[nodiscard]] Certificate issue(const Certificate& authority, const HostNames& names, Time now, Duration lifetime);

// Nothing if the certificate is unreadable, or if there is a key that is not its own.
[[nodiscard]] std::optional<Certificate> read_certificate(net::KeyPair pem);
[[nodiscard]] bool signed_by(const Certificate& certificate, const Certificate& authority);

// The name as read_certificate would give it: "::1" for "0::1". Throws Error if it is no DNS name or IP address.
[[nodiscard]] std::string canonical_host(const std::string& name);

}  // namespace stepdown::webhook
